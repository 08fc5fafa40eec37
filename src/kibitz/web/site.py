"""Writes the report as files that open from disk and load nothing from the network."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path

from kibitz.core import BadInput
from kibitz.journal.connection import SUMMARY_SIGN
from kibitz.reports.report import Report
from kibitz.reports.sources import Source, opened
from kibitz.web import listings, pages, replays
from kibitz.web.figures import figures

FORMATS = ("svg", "png")
_MANIFEST = ".kibitz-site"
"""The file that lists what Kibitz wrote in a site. No other file may be replaced or removed."""
_OURS = re.compile(r"(?:(?:static|figures|matches|search)/)?[\w~-][\w~.-]*")
_REPLAY_SIGN = b"../static/replay.js"


def write_summary(report: Report, path: Path) -> Path:
    """Writes the report as a single HTML file, and returns the file's path.

    If `path` holds a file that is not a Kibitz summary, that file is kept and a number is added to
    the new file's name.
    """
    spare = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    free = (p for p in chain([path], spare) if not p.exists() or SUMMARY_SIGN in p.read_bytes())
    path = next(free)
    path.write_text(pages.summary_page(report, alone=True), encoding="utf-8")
    return path


def write_site(
    report: Report, runs: Sequence[Path], folder: Path, cores: int = 1, *, secrets: bool = False
) -> Path:
    """Writes the report as a site in `folder`, and returns the path of its first page.

    An earlier site in the folder is replaced, and other files are left alone. Only the command line
    should pass `cores` above 1, because each new process would run a user's own script again.
    """
    drawn = list(figures(report))
    with opened(runs) as (sources, _):
        texts = dict(_texts(report, sources, secrets))
        matches = [list(source.journal.matches()) for source in sources]
        names = {*texts, *(f"figures/{each.name}.{kind}" for each in drawn for kind in FORMATS)}
        for source, own in zip(sources, matches, strict=True):
            names.update(replays.page_name(source, played) for played in own)
        earlier = _claim(folder, names)
        with replays.written(sources, matches, folder, cores, secrets):
            for name, text in texts.items():
                (folder / name).write_text(text(), encoding="utf-8")
            for figure in drawn:
                for kind, content in zip(FORMATS, figure.files(FORMATS), strict=True):
                    (folder / "figures" / f"{figure.name}.{kind}").write_bytes(content)
    for name in earlier - names:
        (folder / name).unlink(missing_ok=True)
    (folder / _MANIFEST).write_text("\n".join(sorted(names)), encoding="utf-8")
    return folder / "index.html"


def _texts(
    report: Report, sources: Sequence[Source], secrets: bool
) -> Iterator[tuple[str, Callable[[], str]]]:
    for asset in pages.STATIC.iterdir():
        yield f"static/{asset.name}", partial(asset.read_text, "utf-8")
    yield "matches.js", partial(listings.match_list, sources, secrets)
    yield "habits.js", partial(listings.habit_list, report)
    yield from listings.search_files(sources, secrets)
    yield from ((page, partial(pages.render, page)) for page in pages.FILTERING)
    yield "index.html", partial(pages.summary_page, report)


def _claim(folder: Path, names: set[str]) -> set[str]:
    """Adds `names` to the manifest (the list of the site's files), and returns the files that the
    earlier site in this folder had.

    Raises BadInput if writing one of `names` would overwrite a file that Kibitz did not write.
    """
    manifest, earlier = folder / _MANIFEST, set[str]()
    if manifest.exists():
        earlier = set(filter(_OURS.fullmatch, manifest.read_text("utf-8").split()))
        # Kibitz 0.1.0 left the manifest empty, so work out which files that version wrote.
        if not earlier:
            replays = (p for p in folder.glob("matches/*.html") if _REPLAY_SIGN in p.read_bytes())
            earlier = {name for name in names if not name.startswith(("habits.", "search"))}
            earlier |= {f"matches/{page.name}" for page in replays}
    if taken := sorted(name for name in names - earlier if (folder / name).exists()):
        raise BadInput(
            f"{folder / taken[0]} is not part of a Kibitz report. Choose another folder."
        )
    for name in ("static", "figures", "matches", "search"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    manifest.write_text("\n".join(sorted(names | earlier)), encoding="utf-8")
    return earlier
