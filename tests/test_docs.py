"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from kibitz.games import catalogue

ROOT = Path(__file__).parents[1]
READMES = [ROOT / folder / "README.md" for folder in ("", "benchmarks", "tools")]
PAGES = [*READMES, *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)
        )
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(cli, code):
    exec(code, {"__name__": "example"})


@pytest.mark.parametrize(
    "text", [b for b in blocks("toml") if re.match("games|preset", b.values[0])]
)
def test_experiment_files_load(cli, text):
    Path("e.toml").write_text(text, encoding="utf-8")
    assert "Estimate" in cli("run", "e.toml", "--dry-run").out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "game", [game for game in catalogue().values() if game.metrics], ids=lambda g: g.name
)
def test_every_habit_is_defined_on_its_games_page(game):
    page = (ROOT / "docs" / "games" / f"{game.name}.md").read_text("utf-8")
    assert [name for name in game.metrics if f"`{name}`" not in page and "_as_" not in name] == []
