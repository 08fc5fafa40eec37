"""Which folder a command plays in."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from itertools import chain, count
from pathlib import Path

from kibitz.core import BadInput
from kibitz.experiment.schedules import schedules_so_far
from kibitz.experiment.settings import Experiment
from kibitz.journal.connection import NoRun
from kibitz.journal.reader import Journal
from kibitz.journal.records import MatchRow
from kibitz.journal.set_aside import set_aside_matches
from kibitz.players.settings import PlayerSettings
from kibitz.providers.hosts import usual_host

_ADDRESS = re.compile(r"^[^A-Z ]+[.:][^A-Z ]+$")


def default_folder(experiment: Experiment) -> Path:
    """Named after the experiment, so that the same command continues the same run."""
    digest = blake2b(json.dumps(experiment.identity(), sort_keys=True).encode(), digest_size=4)
    return Path("runs", "-".join([*sorted(experiment.games)[:3], digest.hexdigest()]))


def folder_for(experiment: Experiment, out: Path | None) -> Path:
    """One name may stand for other weights at another address, or in a Python function.

    Such a player never inherits a finished run, and continues one only if `out` names it.
    """
    folder = out or unfinished_or_same(experiment, default_folder(experiment))
    if (changed := _may_have_changed(folder, experiment)) and is_finished(folder):
        raise BadInput(
            f"{folder} holds a finished run, and {changed} may have changed since. Choose "
            "another --out, or read that run with `kibitz report`."
        )
    if changed and not out:
        raise BadInput(
            f"{folder} holds an unfinished run, and {changed} may have changed since. If it "
            f"is the same, continue with --out {folder}. If not, choose another --out."
        )
    return folder


def unfinished_or_same(experiment: Experiment, first: Path) -> Path:
    def suits(folder: Path) -> bool:
        return not (_may_have_changed(folder, experiment) and is_finished(folder))

    return next(filter(suits, numbered_folders(first)))


def _may_have_changed(folder: Path, experiment: Experiment) -> str:
    """Names a player that has replied in `folder`, and is a function or has moved since."""
    with suppress(NoRun), Journal(folder) as journal:
        replied = journal.players_who_replied()
        for name, stored in journal.settings()[-1]["players"].items() if replied else ():
            player = experiment.players.get(name)
            if player is None or name not in replied:
                continue
            if player.is_function:
                return f"the function {name}"
            if player.base_url != stored.get("base_url") or _variable_moved(journal, name, player):
                return f"{name}, at a new address,"
    return ""


def _variable_moved(journal: Journal, name: str, player: PlayerSettings) -> bool:
    """Such as OPENAI_BASE_URL, which is not stored. A router gives names in place of addresses."""
    now = usual_host(player.model) if player.is_model and not player.base_url else None
    hosts = (host for who, _, host in journal.answered_by() if who == name) if now else ()
    addresses = {host for host in hosts if _ADDRESS.search(host)}
    return bool(addresses) and now not in addresses


def numbered_folders(first: Path) -> Iterator[Path]:
    return chain([first], (first.with_name(f"{first.name}-{number}") for number in count(2)))


def is_finished(folder: Path) -> bool:
    with suppress(NoRun), Journal(folder) as journal:
        matches = list(journal.matches())
        given_up = {
            m for m, each in set_aside_matches(journal).items() if each.state == "abandoned"
        }
        if not all(played.outcome or played.fixture.id in given_up for played in matches):
            return False
        schedules = schedules_so_far(Experiment.recalled(journal.settings()[-1]), journal)
        rows: defaultdict[str, list[MatchRow]] = defaultdict(list)
        for played in matches:
            rows[played.fixture.block] += [played.row()] if played.whole else []
        for block in journal.blocks():
            schedules[block.game].finished(block.id, rows[block.id])
        return all(each.has_enough() for each in schedules.values())
    return False
