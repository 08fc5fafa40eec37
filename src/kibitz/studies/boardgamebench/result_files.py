"""Writes a finished run of BoardGameBench's games as a result file in that benchmark's format."""

import glob
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import chain, count
from pathlib import Path
from typing import Any

from kibitz.core.players import REPLIES, Call
from kibitz.games import find_board
from kibitz.journal.reader import Journal
from kibitz.journal.records import Played
from kibitz.kit.board import MARKS
from kibitz.players.model_files import ModelFile
from kibitz.studies.boardgamebench.schedule import Round
from kibitz.studies.boardgamebench.scores import CURRICULUM, score_of

Json = dict[str, Any]
_SCORING = {
    "llm_win": "0.75, and up to 0.25 more for speed",
    "draw": "0.5",
    "engine_win": "up to 0.35 for the moves survived after the opening",
    "llm_forfeit": "0, after four replies that are unreadable, illegal or refusals",
    "llm_request_error": "never scored: a failed request pauses the run",
}


def file_name(model: ModelFile) -> str:
    return re.sub(r'[/\\:*?"<>|\x00-\x1f]', "_", model.name)


def result_of(folder: Path, model: ModelFile, names: Sequence[str], rounds: int) -> Json:
    log = folder / "reasoning.log"
    with Journal(folder) as journal:
        # `kibitz resume` may have added other players to the journal, or more rounds.
        own = {
            name: [m for m in journal.matches(name) if model.name in m.fixture.players][:rounds]
            for name in names
        }
        games = [
            _game(journal, played, number, rounds)
            for matches in own.values()
            for number, played in enumerate(matches, 1)
        ]
        with log.open("w", encoding="utf-8") as file:
            lines = _log(journal, chain.from_iterable(own.values()))
            file.writelines(json.dumps(line) + "\n" for line in lines)
        run_id = blake2b(journal.origin(), digest_size=16).hexdigest()
        seed = journal.settings()[-1]["seed"]
    by_game = {name: _totals([game for game in games if game["game_id"] == name]) for name in names}
    total = _totals(games)
    return {
        "model": model.player.model_id,
        "model_name": model.title,
        "provider": model.provider,
        "generated_at": datetime.now(UTC).isoformat(),
        "run_id": run_id,
        "reasoning_log": str(log.resolve()),
        "games_requested": list(names),
        "rounds_per_game": rounds,
        "summary": {
            **{key: total[key] for key in ("games", "llm_wins", "engine_wins", "draws")},
            "forfeits": sum(game["termination_reason"] == "llm_forfeit" for game in games),
            "max_score": len(games),
            "raw_score": total["score"],
            "normalized_score": total["normalized_score"],
            "scoring": _SCORING,
            "by_game": by_game,
        },
        "games": games,
        "kibitz": {"run": str(folder), "seed": seed},
    }


def save(result: Json, path: Path) -> Path | None:
    """Writes `result` to `path` as JSON.

    If `path` held the result of another run, that file is renamed and its new path is returned.
    Otherwise this returns None.
    """
    fresh, moved = path.with_suffix(".part"), None
    fresh.write_text(json.dumps(result, indent=2) + "\n", encoding="utf-8")
    if path.exists() and _run_id(path) != result["run_id"]:
        spare = (path.with_suffix(f".earlier-{number}.json") for number in count(1))
        moved = path.replace(next(name for name in spare if not name.exists()))
    fresh.replace(path)
    for earlier in path.parent.glob(f"{glob.escape(path.stem)}.earlier-*.json"):
        # Drop an older copy of this run, or it would be ranked twice.
        if _run_id(earlier) == result["run_id"]:
            earlier.unlink()
    return moved


def _run_id(path: Path) -> object:
    with suppress(ValueError, LookupError, TypeError):
        return json.loads(path.read_bytes())["run_id"]
    return None


def _game(journal: Journal, played: Played, number: int, rounds: int) -> Json:
    fixture, outcome = played.fixture, played.outcome
    assert outcome is not None
    game, seat, course = (
        find_board(fixture.game),
        Round(**fixture.tags.record).seat,
        CURRICULUM[fixture.game],
    )
    replies = {step: call for step, _, call in journal.calls(fixture.id) if call.verdict in REPLIES}
    position, moves = game.start, []
    for event in journal.events(fixture.id):
        if event.kind != "Moved":
            continue
        move = {"player": "llm" if position.mover == seat else "engine"}
        move |= {"side": MARKS[position.mover], "move": event.data["move"]}
        if position.mover == seat:
            reply = replies.get(event.step - 1)
            extra: Json = {"response": reply.text if reply else ""}
        else:
            extra = {"engine_score": game.search(position, course.depth)[1]}
        moves.append(move | extra | ({"opening": True} if event.data["opening"] else {}))
        position = position.after(event.data["move"])
    own, forfeit = outcome.scores[seat], outcome.reason == "forfeit"
    return {
        "game_id": game.name,
        "game_name": game.title,
        "round": number,
        "rounds": rounds,
        "llm_first": seat == 0,
        "llm_side": MARKS[seat],
        "engine_side": MARKS[1 - seat],
        "outcome": {1: "llm_win", 0.5: "draw", 0: "engine_win"}[own],
        "winner": "none" if own == 0.5 else MARKS[outcome.scores.index(1)],
        "termination_reason": "llm_forfeit" if forfeit else "terminal_position",
        **({"error": _why(replies[max(replies)])} if forfeit else {}),
        "move_count": len(moves),
        "max_moves": course.horizon,
        "score": score_of(fixture, outcome, seat, len(moves))._asdict(),
        "moves": moves,
        "final_board": position.text(),
    }


def _why(last: Call) -> str:
    return f"The last of four replies was counted as {last.verdict}: {last.text!r}"


def _totals(games: Sequence[Json]) -> Json:
    outcomes = Counter(game["outcome"] for game in games)
    moves, score = sum(g["move_count"] for g in games), sum(g["score"]["points"] for g in games)
    return {
        "games": len(games),
        "llm_wins": outcomes["llm_win"],
        "engine_wins": outcomes["engine_win"],
        "draws": outcomes["draw"],
        "moves": moves,
        "score": score,
        "average_moves": round(moves / len(games), 2),
        "normalized_score": round(100 * score / len(games), 2),
    }


def _log(journal: Journal, matches: Iterable[Played]) -> Iterator[Json]:
    for played in matches:
        attempts: Counter[int] = Counter()
        for step, _, call in journal.calls(played.fixture.id):
            attempts[step] += call.verdict in REPLIES
            yield {
                "match": played.fixture.id,
                "step": step,
                "model": call.model,
                "attempt": attempts[step],
                "prompt": "\n\n".join(message["content"] for message in call.messages),
                "message": {"role": "assistant", "content": call.text},
                "reasoning": call.reasoning,
                "raw_response": call.text,
                "verdict": call.verdict,
                "problem": call.problem,
            }
