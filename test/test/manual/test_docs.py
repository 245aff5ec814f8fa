import re
from pathlib import Path

from tracking_system_tests.reference import page

ROOT = Path(__file__).parents[3]


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text() == page()


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("models/*/weights/*.md")]
    links = [(p, link) for p in pages for link in re.findall(r"\]\(([^)#]+)", p.read_text())]
    assert links
    assert [(p.name, link) for p, link in links if not (p.parent / link).exists()] == []


def test_the_readmes_figures_stand_in_the_benchmarks():
    """Each row's numbers are all in one section."""
    number = r"\d+(?:\.\d+)?"
    pages = [ROOT / "docs" / "benchmarks.md", *ROOT.glob("docs/benchmarks/*.md")]
    sections = [part for p in pages for part in p.read_text().replace(",", "").split("\n## ")]
    figures = (ROOT / "README.md").read_text().replace(",", "").split("## Figures")[1]
    rows = [row for row in figures.split("\n## ")[0].splitlines() if row.startswith("|")][2:]
    assert rows
    for row in rows:
        wanted = set(re.findall(number, row))
        assert any(wanted <= set(re.findall(number, part)) for part in sections), row
