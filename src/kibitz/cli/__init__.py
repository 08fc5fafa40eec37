"""Arguments and terminal output. Each command imports what it needs, so that help is instant."""

from kibitz.cli import check, hosting, playing, reading, settle, studying
from kibitz.cli.terminal import new_app, run_app

app = new_app("Language models play tabletop games, and get ratings with error bars.")
app.info.no_args_is_help = True
for command in (
    *(playing.demo, reading.games, check.check, playing.run, playing.resume, settle.settle),
    *(
        reading.report,
        reading.show,
        reading.verify,
        reading.export,
        studying.annotate,
        studying.grade,
        studying.fork,
        hosting.play,
        hosting.serve,
    ),
):
    app.command()(command)


def main() -> None:
    run_app(app, "kibitz")
