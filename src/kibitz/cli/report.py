"""Defines `kibitz report`, which shows the results of one or more runs."""

import json
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kibitz.cli.flags import Anchor
from kibitz.cli.terminal import say, show_sections, tell, writing_a_file
from kibitz.core import BadInput
from kibitz.core.errors import unknown
from kibitz.core.settings import plain


def report(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="One or more runs.")],
    as_json: Annotated[bool, Option("--json", help="Write JSON.")] = False,
    as_markdown: Annotated[bool, Option("--markdown", help="Write Markdown.")] = False,
    html: Annotated[
        Path | None, Option(metavar="DIR", help="Write a static site, with replays.")
    ] = None,
    by: Annotated[str | None, Option(help="Split habits by side, role or opponent.")] = None,
    anchor: Anchor = None,
    secrets: Annotated[
        bool,
        Option(
            "--secrets",
            help="Include the seed in JSON, and what would give away a game that is not over.",
        ),
    ] = False,
) -> None:
    """Show findings, ratings, habits and costs. Several runs are joined."""
    from kibitz.layout.markdown import markdown
    from kibitz.reports import report as reports
    from kibitz.reports.habits import SPLITS
    from kibitz.reports.outline import everything
    from kibitz.reports.spoilers import in_play, withheld

    if as_json + as_markdown + bool(html) > 1:
        raise BadInput("Choose one of --json, --markdown and --html.")
    if (by := plain(by)) is not None and by not in SPLITS:
        raise unknown("split", by, SPLITS)
    # Leave out any unfinished match with people in it. Even a count of calls would show which
    # players woke at night.
    hidden = [folder for folder in folders if withheld(folder, secrets)]
    if not (folders := [folder for folder in folders if folder not in hidden]):
        raise BadInput(in_play(hidden[0]))
    for folder in hidden:
        tell(f"Left out: {in_play(folder)}")
    found = reports.report(folders, anchor)
    if html:
        from kibitz.web.site import write_site

        say(f"Open {write_site(found, folders, html, os.cpu_count() or 1, secrets=secrets)}")
    elif as_json:
        print(json.dumps(reports.as_json(found, secrets=secrets), indent=2))
    elif as_markdown:
        writing_a_file()
        say(markdown(everything(found, by)))
    else:
        show_sections(everything(found, by))
