import re
from pathlib import Path

from tracking_system_tests.reference import page

ROOT = Path(__file__).parents[2]


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text() == page()


def test_links_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("models/*/weights/*.md")]
    links = [(p, link) for p in pages for link in re.findall(r"\]\(([^)#]+)", p.read_text())]
    assert links
    assert [(p.name, link) for p, link in links if not (p.parent / link).exists()] == []
