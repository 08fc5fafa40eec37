"""The folders around the product import in one direction, and their scripts can be found."""

import ast
import re
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path

import grimp
import pytest

from benchmarks.__main__ import SCRIPTS, chosen, module

ROOT = Path(__file__).parents[1]
# Each folder may import from those after it.
FOLDERS = ("tests", "benchmarks", "tools", "support", "src")


def sources(folder):
    return [path for path in (ROOT / folder).rglob("*.py") if ".venv" not in path.parts]


def imports(path):
    """The dotted names that a file imports, wherever in the file it does so."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_no_test_and_nothing_from_a_folder_above_it(folder):
    # A relative import starts with an empty name. A test could reach its neighbour with one.
    forbidden = {"tests", "conftest", "", *FOLDERS[: FOLDERS.index(folder)]}
    found = [(path, name) for path in sources(folder) for name in imports(path)]
    assert found
    for path, name in found:
        parts = name.split(".")
        assert parts[0] not in forbidden, f"{path} imports {name}"
        assert not any(part.startswith("test_") for part in parts), f"{path} imports {name}"


def test_no_module_imports_itself_through_others():
    # import-linter compares siblings, so it would miss a circle through a package's __init__.py.
    graph = grimp.build_graph("kibitz", cache_dir=None)
    imported = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(TopologicalSorter(imported).static_order())  # A circle raises CycleError.
    assert order.index("kibitz.core.match") < order.index("kibitz.games")


def test_helpers_are_in_support_and_not_among_the_tests():
    others = {path.name for path in sources("tests") if not path.name.startswith("test_")}
    assert others <= {"conftest.py"}


def listed(folder):
    return set(
        re.findall(r"^\| `(\w+)` \|", (ROOT / folder / "README.md").read_text("utf-8"), re.M)
    )


def test_the_readmes_list_every_benchmark_and_tool():
    assert listed("benchmarks") == {script.stem for script in SCRIPTS}
    assert listed("tools") == {path.stem for path in sources("tools")} - {"__init__"}


@pytest.mark.parametrize(
    "name", [*map(module, SCRIPTS), *(f"tools.{name}" for name in sorted(listed("tools")))]
)
def test_a_script_imports_and_says_what_it_does(name):
    if name == "benchmarks.speed.cluster":
        pytest.importorskip("ray")
    assert import_module(name).__doc__


def test_benchmarks_are_chosen_by_name_or_by_folder():
    assert [script.stem for script in chosen(["soak", "training", "soak"])] == ["soak", "rewards"]
    assert chosen([]) == SCRIPTS
    with pytest.raises(SystemExit, match="No benchmark or folder is called sock"):
        chosen(["sock"])


def test_every_script_that_a_page_or_a_comment_names_exists():
    texts = [ROOT / "README.md", ROOT / "Makefile", *(ROOT / "docs").rglob("*.md")]
    texts += [path for folder in FOLDERS for path in sources(folder)]
    folders = "|".join({*FOLDERS[:-1], *(script.parent.name for script in SCRIPTS)})
    for path in texts:
        text = path.read_text("utf-8")
        named = re.findall(rf"(?<![\w/])((?:{folders})/[\w/]+)\.py", text)
        named += re.findall(rf"python -m ((?:{folders})\.[\w.]+\w)", text)
        for name in named:
            file = name.replace(".", "/") + ".py"
            places = (ROOT, ROOT / "benchmarks", ROOT / "src" / "kibitz")
            assert any((place / file).exists() for place in places), f"{path} names {name}"
