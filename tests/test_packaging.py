"""The demo runs from outside the checkout, however the package was installed."""

import os
import shutil
import sys
from pathlib import Path

from support.processes import run

from kibitz.games import catalogue

ROOT = Path(__file__).parents[1]


def installed(target, site):
    """The files of the packages, by their places."""
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile")
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, target)
    files = (
        path for package in ("kibitz", "boardgamebench") for path in (site / package).rglob("*")
    )
    return {path.relative_to(site): path.read_bytes() for path in files if path.is_file()}


def check_the_demos_report(report):
    assert {game["game"] for game in report["games"]} == catalogue().keys()
    best = {(r["game"], r["side"]): r for r in report["ratings"] if r["rank"] == 1}
    for game in ("coup", "onuw", "overall"):
        assert best[game, "all"]["player"] == "bot/baseline"
    assert best["coup", "all"]["lead"]["separated"] and best["onuw", "all"]["lead"]["separated"]
    habits = {(f["player"], f["figures"].get("name")) for f in report["findings"]}
    assert {("bot/random", "bluff_rate"), ("bot/passive", "seer_player_rate")} <= habits


def test_a_wheel_and_a_git_address_install_the_same_package_and_it_runs_the_demo(cli, tmp_path):
    """The demo is the longest run in the tests, so this one test checks everything about it."""
    project, site = tmp_path / "project", tmp_path / "site"
    shutil.copytree(ROOT / "src", project / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    git = ("git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        run(*git, *command)
    run(sys.executable, "-m", "build", "--no-isolation", project)
    (wheel,) = (project / "dist").glob("*.whl")
    from_git = installed(f"git+{project.as_uri()}", tmp_path / "from-git")
    assert installed(wheel, site) == from_git
    assert shutil.which("kibitz", path=tmp_path / "from-git" / "bin")

    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert str(site) in run(
        sys.executable, "-c", "import kibitz; print(kibitz.__file__)", **outside
    )
    cli.play({"of an earlier": "bot/random", "release": "bot/baseline"}, out="runs/demo")
    assert "bot/baseline" in run(shutil.which("kibitz", path=site / "bin"), "demo", **outside)
    check_the_demos_report(cli.report("runs/demo-2"))
    assert "hex_7x7" in run(sys.executable, "-m", "boardgamebench", "list-games", **outside)
