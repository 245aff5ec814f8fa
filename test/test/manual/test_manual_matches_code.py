"""What the pages on installing and troubleshooting quote is really there."""

import ast
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PRODUCT = ("bringup", "matting_service", "models", "tracking_util", "turtlebot_tracking")


def strings(node):
    """With … for each field of an f-string."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(p.value if isinstance(p, ast.Constant) else "…" for p in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value.replace("%s", "…")
    for child in ast.iter_child_nodes(node):
        yield from strings(child)


def test_every_message_in_troubleshooting_is_in_the_source():
    files = (path for name in PRODUCT for path in (ROOT / name).rglob("*.py"))
    sources = [path for path in files if "test" not in path.relative_to(ROOT).parts]
    said = [text for path in sources for text in strings(ast.parse(path.read_bytes()))]
    said += [path.read_text("utf-8") for path in ROOT.glob("turtlebot_tracking/*/console/page/*")]
    page = (ROOT / "docs" / "troubleshooting.md").read_text("utf-8")
    quoted = re.findall(r"^\| `(.+?)` \|", page, re.MULTILINE)
    assert len(quoted) == page.count("\n| `") > 0
    assert [words for words in quoted if not any(words in text for text in said)] == []


@pytest.mark.parametrize("recipe", ["docs/install.md", ".github/workflows/jazzy.yml"])
def test_the_recipes_for_jazzy_install_every_library(recipe):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    name = project["tool"]["setuptools"]["dynamic"]["dependencies"]["file"]
    lines = re.findall(r"venv/bin/pip install (.*)", (ROOT / recipe).read_text("utf-8"))
    assert f'"numpy<2" "setuptools<80" -r src/follower/{name}' in lines
