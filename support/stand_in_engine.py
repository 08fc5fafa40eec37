"""Speaks just enough of a protocol to test ours: `stand_in_engine.py PROTOCOL [FAULT]`."""

import sys

protocol, fault = sys.argv[1], "".join(sys.argv[2:])
taken, timed = [], False


def answer(move):
    if len(taken) >= 4:
        if fault == "crash":
            sys.exit(1)
        if fault == "hang":
            sys.stdin.read()
        return {"illegal": taken[0], "resign": "resign", "flood": "x" * 10**6}.get(fault, move)
    return move


for line in map(str.strip, sys.stdin):
    reply = None
    if protocol == "gtp":
        command, *words = line.split()
        taken = [] if command == "clear_board" else taken + words[1:2]
        free = [f"{x}{y}" for x in "abcdefg" for y in range(1, 8) if f"{x}{y}" not in taken]
        reply = f"= {answer(free[0]).upper() if command == 'genmove' else ''}\n"
    elif protocol == "gomocup":
        taken = [] if line == "BOARD" else taken + [line[:-2]] * line[0].isdigit()
        if line.startswith("START"):
            reply = "MESSAGE hello\nOK"
        elif line.startswith("INFO timeout_turn"):
            timed = True
        elif line == "DONE" and timed:  # Without a time for its turn, Rapfi never moves.
            free = [f"{x},{y}" for y in range(19) for x in range(19) if f"{x},{y}" not in taken]
            reply = f"DEBUG thinking\n{answer(free[0])}" + "\n18,18" * (fault == "twice")
    else:  # It takes the fourth column for a win and the first for a draw.
        scores = [
            -1000 if line.count(str(c)) == 6 else {1: 0, 4: 1}.get(c, -1) for c in range(1, 8)
        ]
        reply = " ".join([line, *map(str, scores)])
    if reply is not None:
        # In one write, so that what arrives together does not depend on the load.
        late_end = fault == "unended" and line == "DONE"
        sys.stdout.write(f"\n{reply}\n18,18" if late_end else f"{reply}\n")
        sys.stdout.flush()
