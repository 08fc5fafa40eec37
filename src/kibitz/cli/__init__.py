"""Arguments and terminal output. Each command imports what it needs, so that help is instant."""

import typer

from kibitz.cli import playing, reading
from kibitz.cli.terminal import run_app

app = typer.Typer(
    help="Language models play tabletop games, and get ratings with error bars.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They print local variables, which may hold a key.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    *(playing.demo, reading.games, playing.run, playing.resume),
    *(reading.report, reading.show, reading.verify, reading.export, playing.annotate),
):
    app.command()(command)


def main() -> None:
    run_app(app, "kibitz")
