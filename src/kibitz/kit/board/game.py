"""Builds a two-player board `Game` from its starting position, its notation and its engine."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.resources import files
from typing import Any, TypeVar

from kibitz.core import BadInput, Bot, Chance, Decision, Game, Grade, Grader, Oracle, events_in
from kibitz.kit import talk
from kibitz.kit.board import grades, rules, state
from kibitz.kit.board.bots import baseline
from kibitz.kit.board.engines import MAX_FIXED_DEPTH, Level, Think, choose, engine, thinker
from kibitz.kit.board.position import MARKS, Position
from kibitz.kit.board.state import BoardOptions, BoardState
from kibitz.kit.bots import random_bot
from kibitz.kit.rulebooks import rulebook_of

P = TypeVar("P", bound=Position)

_FORFEIT = "\n\nA player who keeps giving answers that are not legal moves forfeits the game."
_TALK = "\n\n## Talk\nYou speak before each of your moves. Nothing said is binding."


@dataclass(frozen=True, kw_only=True)
class BoardGame(Game[BoardOptions, BoardState]):
    start: Position
    package: str
    """The name of the game's Python package, such as "kibitz.games.hex"."""
    think: Think
    levels: Mapping[str, Level]
    """Maps each engine's name to how hard that engine searches."""
    fixed_nodes: int
    openings: Sequence[Sequence[str]]
    calibration: grades.Calibration

    def analyze(self, position: Position) -> dict[str, Grade]:
        """Grades each legal move, in the order in which the position lists them.

        A position always gets the same grades.
        """
        return grades.analyze(self.package, self.calibration, position)

    def search(self, position: Position, depth: int) -> tuple[str, int]:
        """Returns the best move at a fixed depth, and its score for the mover. The search uses no
        randomness.

        A search that would visit more than `fixed_nodes` positions stops at a lesser depth.
        """
        return _search(self.think, self.fixed_nodes, position, depth)


def board_game(
    package: str,
    *,
    name: str,
    title: str,
    summary: str,
    version: int,
    start: P,
    goals: tuple[str, str],
    appeal: Callable[[P, str], float],
    levels: Sequence[Level],
    fixed_nodes: int = 2_000_000,
    oracle_version: int = 1,
    solved: bool = False,
    spellings: Callable[[str], Iterable[str]] = lambda _: (),
    fillers: tuple[str, ...] = (),
    move_words: tuple[str, ...] = (),
    described: str = "",
    rulebook_values: Mapping[str, object] | None = None,
) -> BoardGame:
    """Puts a board game together from its starting position and the files in its `package`.

    `goals` tells each seat its aim, and `appeal` ranks moves for the baseline bot. `levels` lists
    the strengths of the game's engines, weakest first. `spellings`, `fillers`, `move_words` and
    `described` are as in `Decision`, and `rulebook_values` fill the gaps in the package's
    rulebook.md.

    Raise `oracle_version` whenever the oracle's grades change, so that stored grades are worked out
    again. A game is `solved` if its oracle is exact everywhere, and it then has the engine
    "perfect".
    """
    first = start

    class Options(BoardOptions):
        start = first

        @classmethod
        def asking(cls, position: Position) -> Decision:
            return Decision(
                position.mover,
                "move",
                f"It is your move, as {MARKS[position.mover]}.",
                position.moves(),
                described=described,
                spellings=spellings,
                fillers=(*fillers, "x", "o", "a", "place", "at", "on"),
                move_words=move_words,
            )

    def rulebook(options: BoardOptions) -> str:
        return (
            rulebook_of(package, **(rulebook_values or {}))
            + _FORFEIT
            + (_TALK if options.talk else "")
        )

    def fixed(depth: int) -> Bot[BoardState]:
        return engine(lambda position, _: _search(think, fixed_nodes, position, depth)[0])

    think = thinker(package)
    ladder = {str(number): level for number, level in enumerate(levels, 1)}
    measured = _measured(package, f"{name}.openings.json").get("openings", ())
    openings = tuple(tuple(entry["moves"].split()) for entry in measured)
    calibration = grades.Calibration(**_measured(package, f"{name}.oracle.json").get("fit", {}))
    oracle = Oracle[BoardState](
        analyze=lambda view, _: grades.analyze(package, calibration, view.state.position),
        position=lambda view: f"{view.state.position.mover}\n{view.state.position.text()}",
    )
    return BoardGame(
        name=name,
        title=title,
        summary=summary,
        version=version,
        options=Options,
        state=BoardState,
        events=events_in(state, talk),
        play=rules.play,
        rulebook=rulebook,
        situation=partial(rules.situation, goals),
        bots={"random": random_bot, "baseline": baseline(appeal)},
        engines={key: engine(partial(choose, think, level)) for key, level in ladder.items()}
        | {f"depth-{depth}": fixed(depth) for depth in range(1, MAX_FIXED_DEPTH + 1)}
        | ({"perfect": engine(partial(grades.perfect_move, package))} if solved else {}),
        draw=lambda *seen: import_module(f"{package}.drawing").draw(*seen),
        diagram=lambda board: board.position.text(),
        grader=Grader.from_oracle(oracle, oracle_version),
        perfect_information=True,
        ladder=_measured(package, f"{name}.ladder.json").get("ratings", {}),
        free_talk=talk.free_talk(replaces_speeches=True),
        memory="turn",
        forfeits=True,
        opening=partial(_draw, name, openings) if openings else None,
        start=start,
        package=package,
        think=think,
        levels=ladder,
        fixed_nodes=fixed_nodes,
        openings=openings,
        calibration=calibration,
    )


def _search(think: Think, nodes: int, position: Position, depth: int) -> tuple[str, int]:
    if depth < 1:
        raise BadInput(f"A search depth must be 1 or more, not {depth}.")
    return think(position, Level(min(depth, Level.depth), nodes), 0)


def _measured(package: str, file: str) -> dict[str, Any]:
    """Reads one of the game's generated JSON files, such as its engines' ratings.

    A new game has no such files yet, and gets an empty result.
    """
    path = files(package).joinpath(file)
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def _draw(name: str, openings: Sequence[Sequence[str]], seed: str, block: int) -> dict[str, Any]:
    """Picks the opening moves for a block (a group of matches that start from the same position).

    Successive blocks take the openings in a shuffled order. Once all have been used, the list is
    shuffled again.
    """
    shuffle, place = divmod(block, len(openings))
    return {"opening": list(Chance(seed, f"openings/{name}/{shuffle}").shuffled(openings)[place])}
