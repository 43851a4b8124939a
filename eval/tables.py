"""Writing tables of results."""

import re
from collections.abc import Iterable, Sequence


def to_markdown(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns are text; the rest are numbers."""
    rule = ["---" if column < labels else "---:" for column in range(len(header))]
    cells = ([re.sub(r"([\\|<\[])", r"\\\1", cell) for cell in row] for row in (header, rule, *rows))
    return "".join(f"| {' | '.join(row)} |\n" for row in cells)


def figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def p_value(value: float | None) -> str:
    return "" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"
