"""Ranks BoardGameBench result files. Files share a table only if their games and rounds match."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from kibitz.layout.sections import Section
from kibitz.studies.boardgamebench.scores import bri, intervals
from kibitz.studies.boardgamebench.tally import CourseRow, course_section, ranked


class _Finite(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _ByGame(_Finite):
    games: int = 0
    score: float = 0


class _Summary(_Finite):
    llm_wins: int
    engine_wins: int
    draws: int
    raw_score: float
    max_score: int
    forfeits: int = 0
    by_game: dict[str, _ByGame] = {}


class _Points(_Finite):
    points: float = 0


class _Game(_Finite):
    game_id: str = ""
    round: int = 0
    score: _Points = _Points()


class _File(_Finite):
    model: str | None = None
    model_name: str | None = None
    summary: _Summary
    games: list[_Game]
    kibitz: dict[str, Any] | None = None


def tables(folder: Path) -> tuple[list[Section], list[str]]:
    """Returns ranking tables for a folder's JSON files, and the names of the files skipped.

    A file is skipped if it cannot be read as a BoardGameBench result.
    """
    groups, skipped = defaultdict(list), []
    for path in sorted(folder.glob("*.json")):
        try:
            file = _File.model_validate_json(path.read_text("utf-8-sig"))
        except (ValidationError, UnicodeDecodeError, OSError):
            skipped.append(path.name)
            continue
        rounds = sorted(
            (game, own.games) for game, own in file.summary.by_game.items() if own.games
        )
        groups[file.kibitz is None, tuple(rounds)].append(_row(path, file))
    return [_table(*key, rows) for key, rows in sorted(groups.items())], skipped


def _row(path: Path, file: _File) -> CourseRow:
    summary = file.summary
    normalized = round(100 * summary.raw_score / summary.max_score, 2) if summary.max_score else 0
    by_game = {game: own.score / own.games for game, own in summary.by_game.items() if own.games}
    _, earlier, number = path.stem.rpartition(".earlier-")
    return {
        "player": (file.model_name or file.model or path.stem)
        + (f" (earlier {number})" if earlier else ""),
        "games": summary.max_score,
        "wins": summary.llm_wins,
        "losses": summary.engine_wins,
        "draws": summary.draws,
        "forfeits": summary.forfeits,
        "raw_score": summary.raw_score,
        "normalized_score": normalized,
        "bri": bri(by_game) if by_game else 10 * normalized,
        "intervals": intervals((g.game_id, (g.round - 1) // 2, g.score.points) for g in file.games)
        if file.kibitz
        else None,
    }


def _table(original: bool, rounds: Sequence[tuple[str, int]], rows: list[CourseRow]) -> Section:
    counts = "/".join(sorted({str(count) for _, count in rounds}))
    played = f"{', '.join(game for game, _ in rounds)} (rounds: {counts})" if rounds else "Results"
    if not original:
        return course_section(ranked(rows), played, "Model")
    note = "These scores are not comparable with new ones: the prompts, openings and rules differ."
    return replace(
        course_section(ranked(rows), f"Original BoardGameBench: {played}", "Model"), notes=[note]
    )
