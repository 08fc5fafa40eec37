"""Keeps a game of Catanatron in step with one of ours, and compares them before every decision.

CATANATRON_PYTHON names the Python of an environment that holds Catanatron 3.3.0.
"""

import json
import os
import subprocess
from collections import Counter
from contextlib import contextmanager

from benchmarks import peers

from kibitz.core import name
from kibitz.games.catan import events as ev
from kibitz.games.catan.board import HEXES, RIM
from kibitz.games.catan.cards import RESOURCES
from kibitz.games.catan.notation import End, Roll, parse

VARIABLE = "CATANATRON_PYTHON"


@contextmanager
def catanatron():
    """A function that sends a request to catan_peer.py, and returns its answer."""
    if not os.environ.get(VARIABLE):
        raise SystemExit(f"Set {VARIABLE} to the Python of an environment with Catanatron 3.3.0.")
    command = [os.environ[VARIABLE], "-P", peers.SCRIPTS / "catan_peer.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    # Its games depend on the order of sets.
    with subprocess.Popen(command, env=os.environ | {"PYTHONHASHSEED": "0"}, **pipes) as run:

        def ask(do, **request):
            print(json.dumps({"do": do, **request}), file=run.stdin, flush=True)
            if not (answer := run.stdout.readline()):
                raise SystemExit(f"Catanatron stopped at {do} {request}.")
            return json.loads(answer)

        yield ask


def _each(cards):
    return [kind for kind, count in zip(RESOURCES, cards, strict=True) for _ in range(count)]


def _steps(move):
    """One of our moves as Catanatron's smaller ones."""
    match move:
        case Roll() | ev.Rolled():
            return [["ROLL"]]
        case End():
            return [["END_TURN"]]
        case ev.RoadBuilt(_, edge):
            return [["BUILD_ROAD", *edge]]
        case ev.Settled(_, corner):
            return [["BUILD_SETTLEMENT", corner]]
        case ev.CityBuilt(_, corner):
            return [["BUILD_CITY", corner]]
        case ev.Bought():
            return [["BUY_DEVELOPMENT_CARD"]]
        case ev.RobberMoved(_, letter, victim, knight):
            robbery = ["MOVE_ROBBER", letter, victim]
            return [["PLAY_KNIGHT_CARD"], robbery] if knight else [robbery]
        case ev.RoadBuildingPlayed(_, edges):
            return [["PLAY_ROAD_BUILDING"], *(["BUILD_ROAD", *edge] for edge in edges)]
        case ev.PlentyPlayed(_, cards):
            return [["PLAY_YEAR_OF_PLENTY", *_each(cards)]]
        case ev.MonopolyPlayed(_, resource):
            return [["PLAY_MONOPOLY", resource]]
        case ev.Discarded(_, cards):
            return [["DISCARD_RESOURCE", card] for card in _each(cards)]
        case ev.BankTraded(_, give, get):
            return [["MARITIME_TRADE", *_each(give), *_each(get)]]
    return []


def _as_text(steps):
    """Catanatron's choices, in words that our reader takes."""
    words = []
    for kind, *rest in steps:
        if kind == "MOVE_ROBBER":
            rest = [rest[0], "" if rest[1] is None else name(rest[1])]
        elif kind == "MARITIME_TRADE":
            rest.insert(-1, "for")
        continued = words and kind == "DISCARD_RESOURCE"
        words += [*([] if continued else [_VERBS[kind]]), *map(str, rest)]
    return " ".join(words)


_VERBS = {
    "ROLL": "roll",
    "END_TURN": "end",
    "BUILD_ROAD": "road",
    "BUILD_SETTLEMENT": "settle",
    "BUILD_CITY": "city",
    "BUY_DEVELOPMENT_CARD": "buy card",
    "MOVE_ROBBER": "robber",
    "PLAY_KNIGHT_CARD": "knight",
    "PLAY_ROAD_BUILDING": "free roads",
    "PLAY_YEAR_OF_PLENTY": "plenty",
    "PLAY_MONOPOLY": "monopoly",
    "DISCARD_RESOURCE": "discard",
    "MARITIME_TRADE": "bank",
}


class Mirror:
    """`departures` counts its known faults, which are mended. Any other difference is an error."""

    def __init__(self, ask, match):
        self.ask, self.match, self.followed = ask, match, 0
        self.departures, self.compared = Counter(), 0
        island = match.state.island
        hexes = [(h.letter, HEXES[h.letter], RIM[h.letter], h.land, h.number) for h in island.hexes]
        ports = [(port.edge, port.takes) for port in island.ports]
        ask("begin", seats=match.options.seats, hexes=hexes, ports=ports, deck=match.state.deck)
        self.replayed = match.game.state(match.options)

    def choice(self, decision):
        return decision.read(f"Answer: {_as_text(self.ask('choose', seat=decision.seat))}")

    def catch_up(self):
        events = [told.event for told in self.match.log[self.followed :]]
        self.followed += len(events)
        for event, sequel in zip(events, [*events[1:], None], strict=False):
            self.replayed.apply(event)
            self._play(event, sequel)
            if isinstance(event, ev.Rolled) and event.short:
                self._mend("bank shortage", ["hands", "bank"])
            elif isinstance(event, ev.Awarded) or not isinstance(sequel, ev.Awarded):
                built = ev.RoadBuilt | ev.Settled | ev.RoadBuildingPlayed | ev.Awarded
                if self.replayed.turn and isinstance(event, built):
                    self._mend("road length or holder", ["lengths", "road"])
        ours, theirs = self._position(), self.ask("position")
        if not self.replayed.turn:
            theirs["lengths"] = ours["lengths"]  # It measures no road during the opening.
        assert {key: theirs[key] for key in ours} == ours, (ours, theirs)
        self._compare_moves(theirs["moves"])

    def _play(self, event, sequel):
        steps, result = _steps(event), None
        if isinstance(event, ev.TurnBegan):
            if event.number == 1:
                self.ask("mend", **self._position())
            steps = _steps(End()) if event.number > 1 else []
        match event, sequel:
            case ev.Rolled(_, dice), _:
                result = dice
            case (ev.Bought(), ev.Drew(_, card)) | (ev.RobberMoved(), ev.Stolen(_, _, card)):
                result = card
        if steps:
            moves = [(step, result if step is steps[-1] else None) for step in steps]
            refused = self.ask("play", moves=moves)
            assert refused is None, f"Catanatron does not allow {refused}, in {event}"

    def _position(self):
        state = self.replayed
        return {
            "hands": [list(hand) for hand in state.hands],
            "bank": list(state.bank),
            "lengths": state.lengths,
            "road": [seat for seat in state.seats if seat == state.longest_road],
            "army": [seat for seat in state.seats if seat == state.largest_army],
            "points": [state.points(seat) for seat in state.seats],
        }

    def _mend(self, fault, keys):
        """Only `keys` are taken from us, so that a difference in anything else still shows."""
        ours, theirs = self._position(), self.ask("position")
        self.departures[fault] += any(ours[key] != theirs[key] for key in keys)
        self.ask("mend", **theirs | {key: ours[key] for key in keys})

    def _compare_moves(self, theirs):
        """By the first of its steps that each of our options takes."""
        for seat, decision in list(self.match.pending.items())[:1]:
            moves = [_steps(parse(option, seat)[0]) for option in decision.options]
            discarding = decision.kind == "discard"
            ours = {tuple(step) for steps in moves for step in (steps if discarding else steps[:1])}
            # It lets Year of Plenty take one card whenever the bank lacks some pair.
            whole = {tuple(m) for m in theirs if m[0] != "PLAY_YEAR_OF_PLENTY" or len(m) == 3}
            self.departures["one card by Year of Plenty"] += len(whole) < len(theirs)
            assert ours == whole, (ours - whole, whole - ours)
            self.compared += 1
