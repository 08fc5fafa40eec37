"""Ten times the input takes about ten times as long to read.

`python -m benchmarks.faults.linear_reading`

Each input repeats a piece that would make a careless pattern backtrack or scan again.
"""

import asyncio
import sys
import time
from contextlib import suppress
from functools import partial

from kibitz import BadReply, Decision, Match
from kibitz.core.reading import read_notes
from kibitz.players.engine_protocols import PROTOCOLS, EngineFault
from kibitz.players.remote import MAX_ANSWER, read_answer

TARGET = 20
"""Linear time gives 10, and quadratic time 100."""
CHOICE, SPEECH = Match("coup", "linear").pending[0], Decision(0, "speech", "", None)
PIECES = [
    *("a", " ", "\n", "*", "`", '"', ". ", "no,", "1", "\\boxed{", "\ufdfa", "e\u0301"),
    *("Answer:", "answer", "\nAnswer: tax", ". my answer", '"Answer:" ', "final ", "#>- "),
    *("<think>", "</think>", "<think", "[THINK]"),
    *("Answer:\n", "</think> ", "<answer>", "<|x|>", "\nuser\n", "(a) "),
    *("not income ", "if I take income, ", "a\n", '"a"\n', ' "a', "\n- a", "(", "Notes:\n"),
    *("\n**a", "\n## Answer\n", 'Answer: "a"\n', "\n- Answer: tax"),
    *("than income, ", "income or ", "Cy said ", "\n\n", "*a", "a: "),
]
COMMENTED = (
    "Answer: tax\nCOMMENT",
    'Answer: "COMMENT"',
    'Answer: "a" COMMENT',
    'Answer: "a"\nCOMMENT',
    'Answer: "a"\n\nCOMMENT a',
)


def reply(decision, text):
    for framed in (text, f"Answer: {text}", f"{text}\nAnswer: tax", *COMMENTED):
        framed = framed.replace("COMMENT", text)
        with suppress(BadReply):
            decision.read(framed)


def agent(text):
    for framed in (text, f'{{"action": "{text}"}}'):
        read_answer(framed.encode(), SPEECH)


class Printed:
    greeted, deadline = True, 60

    def __init__(self, text):
        self.lines = iter(text.split("\n"))

    async def send(self, line):
        pass

    async def receive(self):
        if (line := next(self.lines, None)) is None:
            raise EngineFault("it stopped")
        return line.strip()


def engines(text):
    async def ask():
        for protocol in PROTOCOLS.values():
            with suppress(EngineFault):
                await protocol.move(Printed(text), protocol.games[0], [], 0)

    asyncio.run(ask())


READERS = {
    "choices": (partial(reply, CHOICE), PIECES, 200_000),
    "speeches": (partial(reply, SPEECH), PIECES, 200_000),
    "notes": (lambda text: read_notes.__wrapped__(f"Notes:{text}"), PIECES, 200_000),
    "remote agents": (agent, ["a", " ", "[", "[],", "1", "\\u0041", '{"a":'], MAX_ANSWER - 20),
    "engines": (engines, ["\n", "MESSAGE\n", "=\n", "x\n", " 1", "1", "1, "], 200_000),
}


def seconds(read, piece, size):
    text = piece * (size // len(piece.encode()))
    start, times = time.process_time(), 0
    while (spent := time.process_time() - start) < 0.05:
        read(text)
        times += 1
    return spent / times


if __name__ == "__main__":
    worst = 0
    for name, (read, pieces, size) in READERS.items():
        ratios = {p: seconds(read, p, size) / seconds(read, p, size // 10) for p in pieces}
        piece = max(ratios, key=ratios.get)
        print(f"{name}: at most {ratios[piece]:.1f} times as long (for {piece!a})")
        worst = max(worst, ratios[piece])
    sys.exit(worst > TARGET)
