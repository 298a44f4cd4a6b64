"""Every estimator and command at a small size, the usual size and ten times that.

ROWS="tagger Tokenizer" keeps the rows whose names hold one of those words.
"""

import os
from collections.abc import Iterable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from experiments.benchmarks.scale import estimators
from experiments.benchmarks.scale.inputs import SIZES, write_inputs
from experiments.harness import SKDA, in_fresh_process, print_table, run_command

COMMANDS = {
    "train classifier": "train classifier labeled.csv --unlabeled reviews.txt -o reviews.skda",
    "predict, classifier": "predict reviews.skda reviews.txt",
    "evaluate, classifier": "evaluate reviews.skda labeled.csv",
    "report, classifier": "report labeled.csv reviews.txt --model reviews.skda -o page.html",
    "train tagger": "train tagger labeled.conll --unlabeled dutch.txt -o dutch.skda",
    "predict, tagger": "predict dutch.skda dutch.txt",
    "predict, tagger, CoNLL": "predict dutch.skda dutch.conll",
    "predict, tagger, JSON Lines": "predict dutch.skda dutch.txt --format jsonl",
    "evaluate, tagger": "evaluate dutch.skda dutch.conll",
    "report, tagger": "report labeled.conll dutch.txt --model dutch.skda -o page.html",
    "cluster": "cluster dutch.txt",
    "denoise": "denoise dutch.conll --changes changes.tsv",
    "align": "align english.txt dutch.txt",
    "project": "project ../english.skda english.txt dutch.txt -o projected.skda",
}


def _wanted(names: Iterable[str]) -> Iterable[str]:
    words = os.environ.get("ROWS", "").split() or [""]
    return tqdm([name for name in names if any(word in name for word in words)], leave=False)


def _figures(values: Iterable[float], digits: int = 2) -> str:
    """Rounded to some significant digits, without exponents."""
    rounded = (float(f"{value:.{digits}g}") for value in values)
    return " / ".join(f"{value:,.6f}".rstrip("0").rstrip(".") for value in rounded)


def time_estimators(root: Path) -> None:
    rows, ratios = [], []
    for name in _wanted(estimators.cases()):
        ours, theirs, peaks = in_fresh_process(estimators.measure, name, root)
        fits, predictions = zip(*ours, strict=True)
        has_fit = fits[-1] > predictions[-1] / 50
        growth = sum(ours[-1]) / sum(ours[-2])
        fit = _figures(fits) if has_fit else None
        rows.append([name, fit, _figures(predictions), f"{growth:.1f}", _figures(peaks, 3)])
        for peer_name, times in theirs.items():
            pairs = list(zip(ours, times, strict=False))
            fit, use = (_figures(peer[at] / own[at] for own, peer in pairs) for at in (0, 1))
            ratios.append([name, peer_name, fit if has_fit else None, use])
    header = ["Estimator", "Fit, s", "Apply, s", "Growth", "Peak MB"]
    print_table(f"From Python, on {_figures(SIZES)} rows", header, rows)
    title = f"A peer's time over skda's, on {_figures(SIZES[:-1])} rows"
    print_table(title, ["Estimator", "Peer", "Fit", "Apply"], ratios)


def time_commands(root: Path) -> None:
    def run(name: str, size: int) -> tuple[float, float]:
        with chdir(root / str(size)):
            return run_command(*SKDA, *COMMANDS[name].split(), "--quiet")

    rows = []
    for name in _wanted(COMMANDS):
        seconds, peaks = zip(*(run(name, size) for size in SIZES), strict=True)
        growth = f"{seconds[-1] / seconds[-2]:.1f}"
        rows.append([name, _figures(seconds), growth, _figures(peaks, 3)])
    header = ["skda", "Seconds", "Growth", "Peak MB"]
    print_table(f"Whole commands, on {_figures(SIZES)} rows", header, rows)


def main() -> None:
    with TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        time_estimators(Path(folder))
        time_commands(Path(folder))
