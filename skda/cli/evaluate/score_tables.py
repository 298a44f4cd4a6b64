"""An evaluation as aligned text."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

_WIDEST_CONFUSION = 20
_RANKING = {"roc_auc": "ROC AUC", "average_precision": "average precision"}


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
    if "caution" in result:
        yield f"{result['caution']}\n"
    if others := [[name, _percent(result[key])] for key, name in _RANKING.items() if key in result]:
        yield from _aligned(["mean over labels", "%"], others)
    if "mean_absolute_error" in result:
        yield f"mean absolute error  {result['mean_absolute_error']:.3f}\n"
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
    columns = {"precision": "precision", "recall": "recall", "f1": "F1"}
    columns |= _RANKING if others else {}
    yield from _aligned(
        ["label", *columns.values(), "support"],
        (
            [label, *(_percent(row[key]) if key in row else "-" for key in columns), row["support"]]
            for label, row in result["per_class"].items()
        ),
    )
    if "confusion" in result:
        yield from _confusion(result)
    if "thresholds" in result:
        yield from _confidence(result["calibration"], result["thresholds"])


def _confidence(calibration: dict, thresholds: list[dict]) -> Iterator[str]:
    def figures(group: dict) -> list[str]:
        return [_percent(group["confidence"]), _percent(group["precision"])]

    bins = calibration["bins"]
    yield from _aligned(
        [f"calibration error {_percent(calibration['error'])}", "confidence", "right"],
        [
            [f"all {sum(group['count'] for group in bins):,} predictions", *figures(calibration)],
            *([f"  {group['count']:,}", *figures(group)] for group in bins if bins[1:]),
        ],
    )

    def cells(row: dict) -> list[str]:
        if row["threshold"] is None:
            return ["none", *"----"]
        interval = " to ".join(map(_percent, row["interval"]))
        shares = (_percent(row[key]) for key in ("coverage", "recall"))
        return [f"{row['threshold']:g}", _percent(row["precision"]), interval, *shares]

    yield from _aligned(
        ["wanted precision", "--min-confidence", "precision", "95% interval", "coverage", "recall"],
        ([f"{100 * row['wanted']:g}", *cells(row)] for row in thresholds),
    )


def _confusion(result: dict) -> Iterator[str]:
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
