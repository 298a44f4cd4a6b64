from collections import Counter
from itertools import combinations, pairwise
from math import log

import numpy as np
import pytest

from skda import BrownClusters
from skda.corpus import Corpus
from skda.words import bigrams, greedy, merging


def random_text(seed, n_words=14, n_sentences=150):
    rng = np.random.default_rng(seed)
    following = rng.dirichlet(np.full(n_words, 0.4), size=n_words)
    sentences = []
    for _ in range(n_sentences):
        words = [rng.integers(n_words)]
        while rng.random() < 0.85:
            words.append(rng.choice(n_words, p=following[words[-1]]))
        sentences.append([f"w{word}" for word in words])
    return sentences


def brute_force(sentences, n_clusters):
    """Every cluster on the way from the leaves to the root, scoring each merge from scratch."""
    sizes = Counter(word for sentence in sentences for word in sentence)
    pairs = Counter(pairwise(word for sentence in sentences for word in sentence))

    def information(clusters):
        cluster_of = {word: cluster for cluster in clusters for word in cluster}
        joint = Counter()
        for (left, right), n in pairs.items():
            if left in cluster_of and right in cluster_of:
                joint[cluster_of[left], cluster_of[right]] += n
        total = {cluster: sum(sizes[word] for word in cluster) for cluster in clusters}
        return sum(n * log(n / total[left] / total[right]) for (left, right), n in joint.items())

    def merge_best(clusters):
        return max(
            (clusters - {a, b} | {a | b} for a, b in combinations(clusters, 2)), key=information
        )

    clusters = set()
    for word, _ in sizes.most_common():
        clusters.add(frozenset([word]))
        if len(clusters) > n_clusters:
            clusters = merge_best(clusters)
    nodes = set(clusters)
    while len(clusters) > 1:
        clusters = merge_best(clusters)
        nodes |= clusters
    return nodes


def tree_nodes(paths):
    prefixes = {path[:length] for path in paths.values() for length in range(len(path) + 1)}
    return {frozenset(w for w, path in paths.items() if path.startswith(p)) for p in prefixes}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_clusters", [1, 3, 7, 30])
def test_tree_equals_brute_force(seed, n_clusters):
    text = random_text(seed)
    paths = BrownClusters(n_clusters).fit(text).paths_
    assert tree_nodes(paths) == brute_force(text, n_clusters)


def test_counts_past_the_table_give_the_same_tree(monkeypatch):
    text = random_text(5)
    expected = BrownClusters(5).fit(text).paths_
    monkeypatch.setattr(merging, "_TABLE_SIZE", 4)
    assert BrownClusters(5).fit(text).paths_ == expected


def test_a_stream_in_batches_and_a_corpus_give_the_same_tree(monkeypatch):
    text = random_text(6)
    expected = BrownClusters(5).fit(text).paths_
    monkeypatch.setattr(bigrams, "_SENTENCES_AT_ONCE", 7)
    with_empty_sentences = (row for sentence in text for row in (sentence, []))
    assert BrownClusters(5).fit(with_empty_sentences).paths_ == expected
    assert BrownClusters(5).fit(Corpus.from_sentences(text)).paths_ == expected


def test_rare_and_unknown_words_get_the_empty_path():
    clusters = BrownClusters(2, min_count=2, normalize="case").fit([["A", "b", "a", "b", "c"]])
    assert clusters.counts_.tolist() == [2, 2]
    first, second = clusters.transform([["A", "b", "c", "new"], []])
    assert sorted(first[:2]) == ["0", "1"]
    assert first[2:] == ["", ""]
    assert second == []


@pytest.mark.parametrize(
    ("clusters", "text", "message"),
    [
        (BrownClusters(), [], "no words"),
        (BrownClusters(), [[], []], "no words"),
        (BrownClusters(), ["raw text"], "list of tokens"),
        (BrownClusters(), [[1, 2]], "must be a string"),
        (BrownClusters(min_count=9), [["a"]], "min_count"),
        (BrownClusters(0), [["a"]], "n_clusters"),
        (BrownClusters(10**6), [["a"]], "n_clusters"),
    ],
)
def test_bad_input_is_refused(clusters, text, message):
    with pytest.raises(ValueError, match=message):
        clusters.fit(text)


def test_paths_files_round_trip(tmp_path):
    clusters = BrownClusters(4).fit([*random_text(7), ["né", "two words", "#", "\u00a0"]])
    clusters.write_paths(tmp_path / "paths")
    lines = (tmp_path / "paths").read_text(encoding="utf-8").splitlines()
    assert f"{clusters.paths_['né']}\tné\t1" in lines
    (tmp_path / "windows").write_bytes("\r\n".join([*lines, "", ""]).encode("utf-16"))
    for name in ("paths", "windows"):
        loaded = BrownClusters.read_paths(tmp_path / name)
        assert loaded.paths_ == clusters.paths_
        assert loaded.counts_.tolist() == clusters.counts_.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "no words"), ("0\ta\t1\nb\t1\t1\n", "line 2"), ("0\ta\t1\n1\ta\t1\n", "more than one")],
)
def test_bad_paths_files_are_refused(content, message, tmp_path):
    (tmp_path / "paths").write_text(content)
    with pytest.raises(ValueError, match=message):
        BrownClusters.read_paths(tmp_path / "paths")


@pytest.mark.parametrize("close", [0.85, 0.3])
def test_the_shortcut_for_rare_words_gives_the_same_tree_on_any_threads(close, monkeypatch):
    rng = np.random.default_rng(0)
    kinds = np.cumsum(rng.integers(1, 4, (1500, 12)), axis=1) % 9
    ranks = rng.zipf(1.5, kinds.shape) % 150
    text = np.char.add(np.char.add(kinds.astype(str), "-"), ranks.astype(str)).tolist()
    refreshes, refresh = [], greedy.refresh
    monkeypatch.setattr(greedy, "refresh", lambda *given: refreshes.append(refresh(*given)))
    monkeypatch.setattr(greedy, "_WORDS_AT_ONCE", 20)
    monkeypatch.setattr(greedy, "_CLOSE", close)  # a low one makes false starts
    quick = BrownClusters(40, n_jobs=2).fit(text).paths_
    assert len(refreshes) > (close < 0.5)
    monkeypatch.setattr(greedy, "_CLEAR", 0)
    assert BrownClusters(40, n_jobs=1).fit(text).paths_ == quick
