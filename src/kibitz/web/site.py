"""Writes the report as files that open from disk and load nothing from the network."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from kibitz.analysis.report import Report
from kibitz.analysis.sources import opened
from kibitz.core import BadInput
from kibitz.web import pages
from kibitz.web.figures import figures, slug

FORMATS = ("svg", "png")
_MARK = ".kibitz-site"
_FOLDERS = ("static", "figures", "matches")
_FILES = ("index.html", "matches.html", "matches.js")


def write_summary(report: Report, path: Path) -> Path:
    path.write_text(pages.summary_page(report, alone=True), encoding="utf-8")
    return path


def write_site(report: Report, runs: Sequence[Path], folder: Path) -> Path:
    """Replaces a site that is already there, and nothing else. Returns the first page."""
    taken = [name for name in (*_FOLDERS, *_FILES) if (folder / name).exists()]
    if taken and not (folder / _MARK).exists():
        raise BadInput(
            f"{folder / taken[0]} is not part of a Kibitz report. Choose another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    for name in _FOLDERS:
        shutil.rmtree(folder / name, ignore_errors=True)  # Or another run's matches would stay.
        (folder / name).mkdir()

    def write(path: str, text: str) -> None:
        (folder / path).write_text(text, encoding="utf-8")

    for asset in pages.STATIC.iterdir():
        write(f"static/{asset.name}", asset.read_text("utf-8"))
    for figure in figures(report):
        for kind, content in zip(FORMATS, figure.files(FORMATS), strict=True):
            (folder / "figures" / f"{figure.name}.{kind}").write_bytes(content)
    with opened(runs) as (sources, _):
        write("matches.js", pages.match_list(sources))
        for source in sources:
            lies = pages.lies_in(source)
            for played in source.journal.matches():
                path = f"matches/{slug(source.prefix + played.fixture.id)}.html"
                write(path, pages.match_page(source, played, lies))
    write("matches.html", pages.render("matches.html"))
    write("index.html", pages.summary_page(report))
    return folder / "index.html"
