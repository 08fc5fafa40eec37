"""The folders around the product import in one direction, and nothing imports a test."""

import ast
from pathlib import Path

import pytest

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


def test_helpers_are_in_support_and_not_among_the_tests():
    others = {path.name for path in sources("tests") if not path.name.startswith("test_")}
    assert others <= {"conftest.py"}
