"""`kibitz report`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kibitz.cli.terminal import say, show_sections, writing_a_file
from kibitz.core import BadInput


def report(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="One or more runs.")],
    as_json: Annotated[bool, Option("--json", help="Write JSON.")] = False,
    as_markdown: Annotated[bool, Option("--markdown", help="Write Markdown.")] = False,
    html: Annotated[
        Path | None, Option(metavar="DIR", help="Write a static site, with replays.")
    ] = None,
) -> None:
    """Show ratings, habits and costs. Several runs are joined."""
    from kibitz.layout.markdown import markdown
    from kibitz.reports import report as reports
    from kibitz.reports.sections import everything

    if as_json + as_markdown + bool(html) > 1:
        raise BadInput("Choose one of --json, --markdown and --html.")
    found = reports.report(folders)
    if html:
        from kibitz.web.site import write_site

        say(f"Open {write_site(found, folders, html)}")
    elif as_json:
        print(json.dumps(reports.as_json(found), indent=2))
    elif as_markdown:
        writing_a_file()
        say(markdown(everything(found)))
    else:
        show_sections(everything(found))
