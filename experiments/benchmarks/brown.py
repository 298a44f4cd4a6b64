"""Brown clustering beside wcluster, ClusterCat and PyPI's brown-clustering.

The first two are the binaries named in WCLUSTER and CLUSTERCAT.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import mutual_info_score

import skda
from experiments.harness import (
    SKDA,
    in_fresh_process,
    peak_megabytes,
    print_table,
    timed,
    write_lines,
)
from skda.corpus.coded import Corpus, encode
from skda.io.datasets import load_parallel

PATHS = "out/paths"  # wcluster empties its output folder, so the text lies outside it
HEADER = ["tool", "seconds", "/ skda's Python", "/ skda's command", "bits"]


def text_with(n_types: int) -> list[list[str]]:
    """The shortest start of the English news commentary with this many distinct words."""
    sentences, words = [], set()
    for line in load_parallel("es", "news-commentary.tok")[0]:
        sentences.append(line.split())
        words.update(sentences[-1])
        if len(words) >= n_types:
            break
    return sentences


def information(sentences: list, cluster_of: dict) -> str:
    """Mutual information of adjacent clusters, in bits."""
    corpus = Corpus.from_sentences(sentences)
    clusters = encode(cluster_of[word] for word in corpus.words)[1][corpus.ids]
    return f"{mutual_info_score(clusters[:-1], clusters[1:]) / np.log(2):.4f}"


def read_paths(path: Path) -> dict:
    return skda.BrownClusters.read_paths(path).paths_


def read_classes(path: Path) -> dict:
    return dict(line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())


def run_tool(sentences: list, *command: str, read: Callable = read_paths) -> tuple[float, dict]:
    """Time a whole process that reads ``text`` and writes ``PATHS``."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "out").mkdir()
        write_lines(Path(folder, "text"), map(" ".join, sentences))
        seconds, _ = timed(
            lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)
        )
        return seconds, read(Path(folder, PATHS))


def run_pypi(sentences: list, n_clusters: int) -> tuple[float, dict]:
    from brown_clustering import BigramCorpus, BrownClustering

    def train(text: list, size: int) -> list:
        return BrownClustering(BigramCorpus(text, alpha=1e-6, min_count=0), m=size).train()

    train(sentences[:5], 5)  # compiles
    seconds, groups = timed(lambda: train(sentences, n_clusters))
    return seconds, {word: i for i, group in enumerate(groups) for word in group}


def compare(n_types: int, n_clusters: int, with_pypi: bool) -> None:
    sentences, size = text_with(n_types), str(n_clusters)
    skda.BrownClusters(20).fit(sentences[:500])  # compiles
    command = [*SKDA, "cluster", "text", "--clusters", size, "-o", PATHS]
    runs = {
        "skda, Python": timed(lambda: skda.BrownClusters(n_clusters).fit(sentences).paths_),
        "skda, command": run_tool(sentences, *command),
    }
    if binary := os.environ.get("WCLUSTER"):
        options = ["--text", "text", "--c", size, "--threads", "2", "--output_dir", "out"]
        runs["wcluster, 2 threads"] = run_tool(sentences, os.path.abspath(binary), *options)
    if binary := os.environ.get("CLUSTERCAT"):
        options = ["--in", "text", "--out", PATHS, "-c", size, "-j", "2", "--min-count", "1"]
        command = [os.path.abspath(binary), *options]
        runs["ClusterCat, 2 threads"] = run_tool(sentences, *command, read=read_classes)
    if with_pypi:
        runs["brown-clustering"] = run_pypi(sentences, n_clusters)
    rows = [
        [
            name,
            seconds,
            *(f"{seconds / runs[ours][0]:.1f}x" for ours in ("skda, Python", "skda, command")),
            information(sentences, found),
        ]
        for name, (seconds, found) in runs.items()
    ]
    title = f"{n_clusters} clusters, {n_types:,} types, {sum(map(len, sentences)):,} tokens"
    print_table(title, HEADER, rows)


def run_large() -> tuple[int, int, float, float]:
    lines = [line for side in load_parallel("es", "news-commentary.tok") for line in side]
    seconds, clusters = timed(lambda: skda.BrownClusters().fit(map(str.split, lines)))
    return int(clusters.counts_.sum()), len(clusters.paths_), seconds, peak_megabytes()


def main() -> None:
    header = ["tokens", "types", "seconds", "peak MB"]
    print_table("1000 clusters at scale", header, [in_fresh_process(run_large)])
    compare(25_000, 1000, with_pypi=False)
    compare(5_000, 200, with_pypi=True)
