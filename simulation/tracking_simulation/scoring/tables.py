"""Rows of text as Markdown and as HTML. The first row is the heading."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote

Rows = Sequence[Sequence[str]]
STYLE = (
    "body{font:16px sans-serif;margin:2em}td,th{padding:.3em .8em;text-align:left}img{width:100%}"
)


def markdown(rows: Rows) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def html(rows: Rows) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}" for cell in cells)

    return f"<table>{line('th', rows[0])}{''.join(line('td', row) for row in rows[1:])}</table>"


def link(path: str, text: str) -> str:
    address = quote(path, errors="surrogateescape")
    return f'<a href="{address}">{escape(text)}</a>'


def page(title: str, body: str) -> bytes:
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
    return f"{head}<style>{STYLE}</style><h1>{title}</h1>{body}\n".encode(errors="replace")
