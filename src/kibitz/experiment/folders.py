"""Chooses the folder in which a command stores its run."""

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
from kibitz.players.fingerprint import WHEREABOUTS, Fingerprint, defining_settings, differences
from kibitz.players.settings import PlayerSettings
from kibitz.providers.hosts import usual_host

_ADDRESS = re.compile(r"^[^A-Z ]+[.:][^A-Z ]+$")
"""Matches a network address, such as "api.openai.com", in the `host` field of a stored call.

A router such as OpenRouter fills that field with a name such as "Z.AI", which does not match.
"""


def default_folder(experiment: Experiment) -> Path:
    """Returns a folder named after the experiment's games and a digest of its settings.

    Repeating a command therefore finds the same run. The digest must stay the same from release to
    release, or a user who upgrades would pay for the run twice.
    """
    players = {name: defining_settings(player) for name, player in experiment.players.items()}
    described = json.dumps(experiment.fixed_settings() | {"players": players}, sort_keys=True)
    digest = blake2b(described.encode(), digest_size=4).hexdigest()
    return Path("runs", "-".join([*sorted(experiment.games)[:3], digest]))


def folder_for(experiment: Experiment, out: Path | None) -> Path:
    """Returns the folder for `kibitz run`: `out`, or else the experiment's default folder.

    A model at a new address, or a Python function, may have changed while keeping its name. An
    experiment with such a player therefore never reuses a finished run, and continues an unfinished
    run only if `out` names its folder.
    """
    folder, doubtful = (
        (out, _may_have_changed(out, experiment))
        if out
        else first_usable(experiment, default_folder(experiment))
    )
    if doubtful and not out:
        raise BadInput(
            f"{folder} holds an unfinished run, and {doubtful} may have changed since. If it "
            f"is the same, continue with --out {folder}. If not, choose another --out."
        )
    if doubtful and is_finished(folder):
        raise BadInput(
            f"{folder} holds a finished run, and {doubtful} may have changed since. Choose "
            "another --out, or read that run with `kibitz report`."
        )
    return folder


def first_usable(experiment: Experiment, first: Path) -> tuple[Path, str]:
    """Tries the folders `first`, `first-2` and so on, and picks the first that can be used.

    A folder is skipped if it holds a finished run whose players may have changed since. Returns the
    chosen folder, and a description of a player in it that may have changed, or "".
    """
    for folder in numbered_folders(first):
        doubtful = _may_have_changed(folder, experiment)
        if not (doubtful and is_finished(folder)):
            break
    return folder, doubtful


def _may_have_changed(folder: Path, experiment: Experiment) -> str:
    """Describes a player that may have changed since it replied in the run in `folder`.

    Such a player is a Python function, or a model that is now at another address. Returns "" if
    there is none.
    """
    with suppress(NoRun), Journal(folder) as journal:
        stored, replied = journal.settings()[-1]["players"], journal.players_who_replied()
        for name, player in experiment.players.items():
            if name not in stored or name not in replied:
                continue
            then = Fingerprint.of(PlayerSettings.of(name, stored[name]), run=str(folder))
            differing = differences([then.parts, Fingerprint.of(player).parts])
            if WHEREABOUTS.intersection(differing) or _variable_moved(journal, name, player):
                moved = f"{name}, at a new address,"
                return f"the function {name}" if player.is_function else moved
    return ""


def _variable_moved(journal: Journal, name: str, player: PlayerSettings) -> bool:
    """Whether a variable such as OPENAI_BASE_URL points to a host that the player never called.

    Variables are not stored with a run, so the hosts of its calls are the only evidence.
    """
    now = usual_host(player.model) if player.is_model and not player.base_url else None
    hosts = (host for who, _, host in journal.answered_by() if who == name) if now else ()
    addresses = {host for host in hosts if _ADDRESS.search(host)}
    return bool(addresses) and now not in addresses


def numbered_folders(first: Path) -> Iterator[Path]:
    return chain([first], (first.with_name(f"{first.name}-{number}") for number in count(2)))


def is_finished(folder: Path) -> bool:
    """Whether the run in `folder` is over: every match has ended or been abandoned, and no game
    needs more matches.
    """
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
