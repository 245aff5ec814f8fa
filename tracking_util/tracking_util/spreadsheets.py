"""Cells of the CSV files that we write."""


def as_text(cell: str) -> str:
    """A spreadsheet would run text that begins like a formula."""
    return f"'{cell}" if cell.startswith(tuple("=+-@\t\r")) else cell
