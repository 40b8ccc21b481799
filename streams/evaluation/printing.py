"""Tables of figures, for a terminal."""

from collections.abc import Mapping


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def print_table(title: str, rows: Mapping[str, Mapping[str, object]]) -> None:
    """Every row has the same columns.

    >>> print_table("Scores", {"default": {"AUC": 0.5, "Brier": None}})
    Scores
             AUC    Brier
    default  0.500  -
    <BLANKLINE>
    """
    lines = [["", *next(iter(rows.values()))], *([name, *map(_cell, row.values())] for name, row in rows.items())]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(title)
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    print(flush=True)
