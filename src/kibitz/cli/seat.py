"""Lets a person play a match in the terminal."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from time import monotonic
from typing import Any, ClassVar

from rich.columns import Columns
from rich.highlighter import RegexHighlighter
from rich.panel import Panel
from rich.text import Text
from rich.theme import Theme

from kibitz.cli.keyboard import Keyboard
from kibitz.cli.terminal import console, safe
from kibitz.core import (
    BadReply,
    Decision,
    Event,
    IllegalAction,
    Match,
    Outcome,
    Remark,
    View,
    name,
    seat_of,
)
from kibitz.core.decisions import MAX_LISTED
from kibitz.core.scenes import Sketch
from kibitz.core.seats import NAMES
from kibitz.experiment.settings import Experiment
from kibitz.journal.records import Fixture
from kibitz.kit.talk import Remarked, Said, mentioned, worth_showing
from kibitz.live.play import run_table
from kibitz.players.human import HumanPlayer, Waiting, ending, standing
from kibitz.players.settings import HUMAN
from kibitz.runner.progress import Watcher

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
"""The terminal style for each colour name in a game's text drawing of its board.

Text with any other colour name is left unstyled.
"""
_MOST_NUMBERED = 30
_DOUBLE_ENTER = 0.5
"""An empty line within this many seconds of a question is taken for a stray Enter, and ignored."""
_HELP = """\
At your turn, type an option, its number or your speech. At any time:
  say WORDS           talk to the table, where the rules allow it
  whisper NAME WORDS  talk to one player, in games that have whispers
  ?                   show the rules
  quit                leave the table; you can come back to it"""


class _Colours(RegexHighlighter):
    base_style = "t."
    highlights: ClassVar[list[str]] = [
        r"(?<=[a-z,:] )(?P<card>[A-Z][a-z]{3,})\b",
        *(rf"\b(?P<{seat}>{seat})\b" for seat in NAMES),
        r"\b(?P<x>X)\b|\b(?P<o>O)\b|(?<= )(?P<empty>\.)|(?P<coins>\d+ coins?)",
    ]


def _is_like_a_whisper(verb: str, rest: str) -> bool:
    """Whether a line looks like a misspelt whisper, such as "wisper Bo hello"."""
    listener = rest.removeprefix("to ").partition(" ")[0]
    return bool(mentioned(listener) and get_close_matches(verb, ["whisper"], cutoff=0.7))


class TerminalSeat(Watcher):
    def __init__(self, *, every_speech: bool = False) -> None:
        self._out = console()
        self._out.push_theme(_THEME)
        self._asked = asyncio.Event()
        self._person = HumanPlayer(self._asked.set, every_speech=every_speech)
        self._keys = Keyboard()
        self._match: Match | None = None
        self._seat = self._told = self._noticed = 0
        self._prompt = ""
        """The prompt that is waiting for input. It is printed again if talk interrupts it."""

    async def sit(self, folder: Path, experiment: Experiment) -> list[str]:
        """Play to the end, or until input ends, which is taken as leaving the table."""
        playing = asyncio.create_task(run_table(folder, experiment, self, {HUMAN: self._person}))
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
        self._match, self._seat = match, fixture.players.index(HUMAN)
        view = match.view(self._seat)
        fresh = [e for e in view.events[self._told :] if worth_showing(match.game, e, self._seat)]
        notices = self._person.notices[self._noticed :]
        self._told, self._noticed = len(view.events), len(self._person.notices)
        lines = [*map(self._line, fresh), *(Text(notice.text, "dim") for notice in notices)]
        if lines and self._prompt:
            print()
        for line in lines:
            self._out.print(line)
        if lines and self._prompt:
            print(self._prompt, end="", flush=True)
        if match.outcome:
            self._show_result(fixture, match, match.outcome)

    def _line(self, event: Event) -> Text:
        if not (isinstance(event, Said) and event.words):
            return self._coloured(event.text())
        to = event.to if isinstance(event, Remarked) else None
        how = (
            f" whispers to {name(to)}"
            if to is not None
            else " (privately)"
            if event.private
            else ""
        )
        line = self._coloured(f"{name(event.seat)}{how}: ")
        line.append(safe(" ".join(event.words.split())), "italic")
        return Text("  \u00bb ").append(line)

    def _show_result(self, fixture: Fixture, match: Match, outcome: Outcome) -> None:
        if match.game.diagram:
            self._out.print(self._coloured(match.game.diagram(match.state)))
        lines = [" ".join(ending(match.game, outcome, self._seat)), ""]
        for at, player in enumerate(fixture.players):
            who = "you" if at == self._seat else player
            fared = standing(match.game, outcome, at)
            lines.append(f"{name(at)} ({who}) {fared}: {outcome.scores[at]:.2g}")
        self._out.print(Panel(self._coloured("\n".join(lines)), title="Scores", expand=False))

    async def _answer(self) -> None:
        with suppress(EOFError):
            while True:
                self._asked.clear()
                if waiting := self._person.waiting:
                    await self._ask(waiting)
                    await self._asked.wait()
                elif not self._keys.is_live:
                    await self._asked.wait()  # Piped answers are read only as they are asked for.
                elif typed := await self._keys.line(unless=self._asked):
                    await self._out_of_turn(typed)

    async def _out_of_turn(self, typed: str) -> None:
        if not await self._obeyed(typed):
            self._out.print(Text("It is not your turn. To talk, begin with: say", "red"))

    async def _obeyed(self, typed: str) -> bool:
        """Carries out the line if it is a command, and says whether it was.

        Raises `EOFError` for a command that leaves the table.
        """
        verb, _, rest = typed.removeprefix("/").partition(" ")
        verb, word = verb.lower(), typed.lower().removeprefix("/")
        try:
            if word in ("quit", "exit"):
                raise EOFError
            if word == "help":
                self._out.print(Text(_HELP))
            elif word in ("?", "rules") and self._match:
                self._out.print(Text(self._match.game.rulebook(self._match.options)))
            elif verb == "say":
                await self._person.say(Remark(self._seat, rest))
            elif verb == "whisper":
                who, _, words = rest.removeprefix("to ").partition(" ")
                if (listener := who.rstrip(":,").capitalize()) not in NAMES:
                    raise IllegalAction("Name the listener first, as in: whisper Bo hello")
                await self._person.say(Remark(self._seat, words, seat_of(listener)))
            elif typed.startswith("/") or _is_like_a_whisper(verb, rest):
                # A mistyped command may hold a secret, so it is never taken for a speech.
                raise IllegalAction("There is no such command. Type help for the list.")
            else:
                return False
        except IllegalAction as problem:
            self._out.print(Text(str(problem), "red"))
        return True

    async def _ask(self, waiting: Waiting) -> None:
        view, decision = waiting.view, waiting.decision
        situation, on_a_board = view.game.situation(view), view.game.diagram is not None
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
        if menu and (hints := waiting.hints):
            for number, option in menu.items():
                hint = Text(f"  {safe(hints.get(option, ''))}", "dim")
                self._out.print(self._coloured(f"{number}) {option}").append(hint))
        elif menu:
            self._out.print(Columns([self._coloured(f"{n}) {o}") for n, o in menu.items()], (0, 3)))
        elif decision.options and not decision.composed:
            many = len(decision.options) > MAX_LISTED and decision.described
            self._out.print(Text(many or "Moves: " + "  ".join(decision.options), "dim"))
        await self._take_answer(waiting, menu)

    async def _take_answer(self, waiting: Waiting, menu: Mapping[str, str]) -> None:
        decision = waiting.decision
        while True:
            typed = await self._read("Your move: " if decision.options else "Say (or just Enter): ")
            if decision.options is None and typed.lower().startswith(("say ", "/say ")):
                typed = typed.partition(" ")[2]  # So "say quit" speaks the word instead of leaving.
            elif await self._obeyed(typed) or (
                not typed and self._keys.is_live and monotonic() - waiting.since < _DOUBLE_ENTER
            ):
                continue
            try:
                return waiting.answer(menu.get(typed) or _understood(decision, typed))
            except (BadReply, IllegalAction) as problem:
                listed = decision.options is not None and not decision.composed
                reason = "That is not one of the options." if listed else safe(str(problem))
                self._out.print(Text(f"{reason} Type ? for the rules, or help.", "red"))

    async def _read(self, prompt: str) -> str:
        print(prompt, end="", flush=True)
        self._prompt = prompt
        try:
            return await self._keys.line() or ""
        finally:
            self._prompt = ""
            if not self._keys.is_live:
                print()

    @staticmethod
    def _coloured(text: str) -> Text:
        return _Colours()(safe(text))


def _numbered(decision: Decision) -> Iterable[str]:
    """Returns the options to list in the numbered menu.

    Some decisions, such as trades, have very many options and let the player type a move freely.
    For those, only the first option with each verb is listed, as an example.
    """
    options = decision.options or ()
    if not decision.composed or len(options) <= _MOST_NUMBERED:
        return options
    if decision.composed.pick:
        return ()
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
