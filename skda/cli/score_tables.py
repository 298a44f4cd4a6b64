"""An evaluation as aligned text."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

_WIDEST_CONFUSION = 20


def _percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}.2f}"


def score_tables(result: dict) -> Iterator[str]:
    """The lines that show a result of ``skda.report.evaluate``."""
    names = {"accuracy": "accuracy", "f1": f"{result['f1_kind']} F1"}
    names = {key: name for key, name in names.items() if key in result}
    yield from _aligned(
        [f"{result['rows']:,} rows", "%", "95% interval"],
        (
            [name, _percent(result[key]), " to ".join(map(_percent, result["intervals"][key]))]
            for key, name in names.items()
        ),
    )
    if comparison := result.get("comparison"):
        yield from _aligned(
            ["against", "%", "difference", "95% interval", "p"],
            (
                [
                    names[key],
                    _percent(test["other"]),
                    _percent(test["difference"], "+"),
                    " to ".join(_percent(end, "+") for end in test["interval"]),
                    f"{test['p_value']:.4f}",
                ]
                for key, test in comparison.items()
            ),
        )
    yield from _aligned(
        ["label", "precision", "recall", "F1", "support"],
        (
            [label, *(_percent(row[key]) for key in ("precision", "recall", "f1")), row["support"]]
            for label, row in result["per_class"].items()
        ),
    )
    if "confusion" not in result:
        return
    labels, counts = result["confusion"].values()
    rows = list(zip(labels, counts, strict=True))
    if len(labels) <= _WIDEST_CONFUSION:
        yield from _aligned(["true \\ predicted", *labels], ([label, *row] for label, row in rows))
        return
    cells = ([a, b, n] for a, row in rows for b, n in zip(labels, row, strict=True) if a != b and n)
    worst = sorted(cells, key=lambda cell: -cell[2])[:_WIDEST_CONFUSION]
    yield from _aligned(["most confused: true", "predicted", "count"], worst)


def _aligned(header: Sequence, rows: Iterable[Sequence]) -> Iterator[str]:
    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)

    table = [list(map(str, row)) for row in [header, *rows]]
    widths = [max(map(width, column)) for column in zip(*table, strict=True)]
    for first, *rest in table:
        cells = (
            " " * (n + 2 - width(cell)) + cell for cell, n in zip(rest, widths[1:], strict=True)
        )
        yield first + " " * (widths[0] - width(first)) + "".join(cells)
    yield ""
