"""The folder of a run, where the user names none."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from itertools import chain, count
from pathlib import Path

from kibitz.experiment.schedules import schedules_so_far
from kibitz.experiment.settings import Experiment
from kibitz.journal.reader import Journal, NoRun, settings_history


def default_folder(experiment: Experiment) -> Path:
    """Named after the experiment, so that the same command continues the same run."""
    digest = blake2b(json.dumps(experiment.identity(), sort_keys=True).encode(), digest_size=4)
    return Path("runs", "-".join([*sorted(experiment.games)[:3], digest.hexdigest()]))


def folder_for(experiment: Experiment, first: Path | None = None) -> Path:
    """An unfinished run continues at a new address. A finished one gives way to a new folder,
    since the new address may serve another model under the same name. So may a Python function.
    """
    first = first or default_folder(experiment)

    def suits(folder: Path) -> bool:
        stored = [settings["players"] for settings in settings_history(folder)[-1:]]
        moved = any(
            player.is_function or players.get(name, {}).get("base_url") != player.base_url
            for players in stored
            for name, player in experiment.players.items()
        )
        return not (moved and is_finished(folder))

    return next(filter(suits, numbered_folders(first)))


def numbered_folders(first: Path) -> Iterator[Path]:
    return chain([first], (first.with_name(f"{first.name}-{number}") for number in count(2)))


def is_finished(folder: Path) -> bool:
    with suppress(NoRun), Journal(folder) as journal:
        matches = list(journal.matches())
        if not all(played.outcome for played in matches):
            return False
        schedules = schedules_so_far(Experiment.recalled(journal.settings()[-1]), journal)
        rows = defaultdict(list)
        for played in matches:
            rows[played.fixture.block].append(played.row())
        for block in journal.blocks():
            schedules[block.game].finished(block.id, rows[block.id])
        return all(each.has_enough() for each in schedules.values())
    return False
