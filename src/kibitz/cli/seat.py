"""A person's seat in the terminal."""

import asyncio
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from rich.columns import Columns
from rich.highlighter import RegexHighlighter
from rich.panel import Panel
from rich.text import Text
from rich.theme import Theme

from kibitz.cli.terminal import console, safe
from kibitz.core import BadReply, Decision, IllegalAction, Match, View, name
from kibitz.core.decisions import MAX_LISTED
from kibitz.core.scenes import Sketch
from kibitz.core.seats import NAMES
from kibitz.experiment.settings import Experiment
from kibitz.journal.records import Fixture
from kibitz.kit.board import BoardGame
from kibitz.kit.talk import Said
from kibitz.players.human import HumanPlayer, Waiting
from kibitz.players.settings import HUMAN
from kibitz.runner.progress import Watcher
from kibitz.runner.run import run_experiment

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
_THEME = Theme(
    {f"t.{seat}": f"bold {_COLOURS[at % len(_COLOURS)]}" for at, seat in enumerate(NAMES)}
    | {"t.x": "bold red", "t.o": "bold yellow", "t.empty": "dim", "t.coins": "yellow"}
    | {"t.card": "bold"}
)
_INKS = {
    "red": "bold red",
    "blue": "bold bright_blue",
    "white": "bold",
    "violet": "bold magenta",
    "hue-forest": "green",
    "hue-lime": "bright_green",
    "hue-clay": "dark_orange3",
    "hue-gold": "yellow",
    "hue-slate": "grey62",
    "hue-soot": "reverse",
    "sea": "cyan",
    "faint": "dim",
}
"""The terminal's styles for those that a sketch names. Any other is drawn plain."""
_MOST_NUMBERED = 30


class _Colours(RegexHighlighter):
    base_style = "t."
    highlights: ClassVar[list[str]] = [
        r"(?<=[a-z,:] )(?P<card>[A-Z][a-z]{3,})\b",
        *(rf"\b(?P<{seat}>{seat})\b" for seat in NAMES),
        r"\b(?P<x>X)\b|\b(?P<o>O)\b|(?<= )(?P<empty>\.)|(?P<coins>\d+ coins?)",
    ]


class TerminalSeat(Watcher):
    def __init__(self) -> None:
        self._out = console()
        self._out.push_theme(_THEME)
        self._asked = asyncio.Event()
        self._person = HumanPlayer(self._asked.set)
        self._told = 0

    async def sit(self, folder: Path, experiment: Experiment) -> list[str]:
        """Play to the end, or until input ends, which is taken as leaving the table."""
        playing = asyncio.create_task(
            run_experiment(folder, lambda: experiment, self, {HUMAN: self._person})
        )
        answering = asyncio.create_task(self._answer())
        try:
            await asyncio.wait([playing, answering], return_when=asyncio.FIRST_COMPLETED)
            if playing.done():
                return playing.result()
            answering.result()
            raise KeyboardInterrupt
        finally:
            for task in (answering, playing):
                task.cancel()
            await asyncio.wait([playing, answering])

    def moved(self, fixture: Fixture, match: Match) -> None:
        view = match.view(fixture.players.index(HUMAN))
        for event in view.events[self._told :]:
            if isinstance(event, Said) and event.words:
                line = self._coloured(f"{name(event.seat)}{' (privately)' * event.private}: ")
                line.append(safe(" ".join(event.words.split())), "italic")
                self._out.print(Text("  \u00bb ").append(line))
            else:
                self._out.print(self._coloured(event.text()))
        self._told = len(view.events)
        if match.outcome:
            if isinstance(match.game, BoardGame):
                self._out.print(self._coloured(match.state.position.text()))
            results = zip(fixture.players, match.outcome.scores, strict=True)
            lines = (f"{name(at)} ({who}): {score:.2g}" for at, (who, score) in enumerate(results))
            self._out.print(Panel(self._coloured("\n".join(lines)), title="Scores", expand=False))

    async def _answer(self) -> None:
        with suppress(EOFError):
            while True:
                await self._asked.wait()
                self._asked.clear()
                if waiting := self._person.waiting:
                    await self._ask(waiting)

    async def _ask(self, waiting: Waiting) -> None:
        view, decision = waiting.view, waiting.decision
        situation, on_a_board = view.game.situation(view), isinstance(view.game, BoardGame)
        laid_out = on_a_board or decision.composed
        shown = situation if laid_out else situation.replace(". ", ".\n")
        self._out.print(Panel(self._coloured(shown), title=view.game.title, expand=False))
        if decision.composed:
            self._out.print(Text(safe(decision.described), "dim"))
        for line in _sketch(view):
            inked = ((safe(text), _INKS.get(style, "")) for text, style in line)
            self._out.print(Text.assemble(*inked), no_wrap=True, overflow="crop")
        self._out.print(self._coloured(decision.prompt.replace(situation, "").strip()))
        # On a board a number may be a move, so only the other games have a numbered menu.
        menu = {} if on_a_board else {str(n): o for n, o in enumerate(_numbered(decision), 1)}
        if menu:
            self._out.print(Columns([self._coloured(f"{n}) {o}") for n, o in menu.items()], (0, 3)))
        elif decision.options:
            many = len(decision.options) > MAX_LISTED and decision.described
            self._out.print(Text(many or "Moves: " + "  ".join(decision.options), "dim"))
        while True:
            typed = await _read_line("Your move: " if decision.options else "Say (or just Enter): ")
            try:
                if typed == "?":
                    self._out.print(Text(view.game.rulebook(view.options)))
                else:
                    return waiting.answer(menu.get(typed) or _understood(decision, typed))
            except (BadReply, IllegalAction) as problem:
                listed = decision.options is not None and not decision.composed
                reason = "That is not one of the options." if listed else safe(str(problem))
                self._out.print(Text(f"{reason} Type ? for the rules.", "red"))

    @staticmethod
    def _coloured(text: str) -> Text:
        return _Colours()(safe(text))


def _numbered(decision: Decision) -> Iterable[str]:
    """Of many composed moves, only the first with each verb, as a pattern for typing the rest."""
    options = decision.options or ()
    if not decision.composed or len(options) <= _MOST_NUMBERED:
        return options
    firsts: dict[str, str] = {}
    for option in options:
        firsts.setdefault(option.partition(" ")[0], option)
    return firsts.values()


def _sketch(view: View[Any]) -> Sketch:
    scene = view.game.draw(view.state, view.events, view.seat) if view.game.draw else None
    return scene.sketch() if scene and scene.sketch else ()


def _understood(decision: Decision, typed: str) -> str:
    if decision.composed:
        return decision.read_given(typed)
    return typed if decision.options is None else decision.read(typed)


async def _read_line(prompt: str) -> str:
    """In a thread that nothing waits for, so that models go on playing and Ctrl-C ends at once."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()
    stream: Any = sys.stdin.buffer
    unbuffered = getattr(stream, "raw", stream)  # A buffer's lock would be held at exit.

    def read() -> None:
        with suppress(RuntimeError):  # The game may be over by now.
            loop.call_soon_threadsafe(lines.put_nowait, unbuffered.readline())

    print(prompt, end="", flush=True)
    threading.Thread(target=read, daemon=True).start()
    line = await lines.get()
    if not line or not sys.stdin.isatty():
        print()
    if not line:
        raise EOFError
    return line.decode(sys.stdin.encoding, errors="replace").strip()
