"""Planted cases of what real raw text, sources and labels do to self-training."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import f1_score, recall_score, roc_auc_score

from skda import NaiveBayesSVM, TextVectorizer, make_classifier, save, stack_domains
from skda.classify.self_training.near_copies import repeats
from skda.classify.self_training.target_sample import TargetSample


def adapt(model=None, **domains):
    return (model or make_classifier()).fit(*stack_domains(**domains))


def intents(n_classes, n_rows, seed=0, first=0):
    """Short texts, each with two of its class's four words."""
    random = np.random.default_rng(seed)
    letters = np.random.default_rng(1).choice(list("abcdefghiklmnoprstuvw"), (9000, 6))
    words, labels = np.array(list(map("".join, letters))), first + np.arange(n_rows) % n_classes
    own = 300 + 4 * labels[:, None] + random.integers(4, size=(n_rows, 2))
    rows = np.hstack([own, random.integers(300, size=(n_rows, 4))])
    return [" ".join(row) for row in words[rows]], labels


@pytest.mark.parametrize("text", ["s1x0 s1x1", "[deleted]", "n1 s0x1 s0x2 order {} of n2 is {}"])
def test_repeats_in_the_raw_text_change_little(reviews, text):
    source, raw, test = reviews("b", 400), reviews("k", 500)[0], reviews("k", 1000, seed=1)
    copies = [text.format(7919 * n, f"n{n % 60}") for n in range(2000)]
    clean, flooded = (adapt(source=source, unlabeled=rows) for rows in (raw, raw + copies))
    assert flooded.score(*test) > clean.score(*test) - 0.02
    assert flooded[-1].target_prior_[1] == pytest.approx(0.5, abs=0.1)


def test_a_footer_on_every_raw_text_changes_little(reviews):
    footer = " Sent from my phone. This message is private, and s1x1 for its reader alone."
    source, (texts, labels) = reviews("b", 400), reviews("k", 600)
    signed = [text + footer for text in texts]
    plain, with_footer = (
        adapt(source=source, unlabeled=t).score(t, labels) for t in (texts, signed)
    )
    assert with_footer > plain - 0.05


def test_only_near_copies_count_as_repeats(reviews):
    distinct = reviews("k", 300)[0]
    texts = distinct + [f"Your parcel {n} will come on day {n % 7}, thanks" for n in range(200)]
    for X in (texts, make_classifier()[0].fit_transform(texts)):
        found = repeats(X, np.arange(500))
        assert found[:300].sum() < 15 and found[300:].sum() > 170


def test_dense_columns_in_a_sparse_matrix_make_no_copies():
    states = sparse.csr_matrix(np.random.default_rng(0).normal(size=(100, 40)))
    terms = TextVectorizer().fit_transform(intents(20, 60)[0] + ["the same text"] * 40)
    assert not repeats(states, np.arange(100)).any()
    found = repeats(sparse.hstack([terms, states]), np.arange(100))
    assert (found[:60].sum(), found[60:].sum()) == (0, 37)


@pytest.mark.parametrize("last", [make_classifier()[-1], NaiveBayesSVM()])
def test_weights_that_add_up_to_one_still_teach(last):
    model = make_classifier().set_params(classifier=last)
    model.fit(*intents(3, 150), sample_weight=np.full(150, 1 / 150))
    assert model.score(*intents(3, 150, seed=1)) > 0.9


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_class_of_no_weight_is_never_predicted(class_weight):
    texts, labels = intents(3, 90, seed=1)
    X, y, _ = stack_domains(source=intents(3, 90), unlabeled=texts)
    model = make_classifier(class_weight=class_weight).fit(X, y, sample_weight=y != 2)
    predicted = model.predict(texts)
    assert 2 not in predicted and np.mean((predicted == labels)[labels != 2]) > 0.9


def test_raw_text_of_no_class_is_left_out_and_stays_doubtful():
    source, (texts, labels) = intents(20, 300), intents(20, 300, seed=1)
    strangers = intents(20, 300, seed=2, first=20)[0]
    model = adapt(source=source, unlabeled=texts + strangers)
    left_out = np.equal(model[-1].labels_[300:], None)
    assert left_out[300:].mean() > 0.5 and left_out[:300].mean() < 0.05
    confidence = model.predict_proba(texts + strangers).max(axis=1)
    assert roc_auc_score(np.arange(600) < 300, confidence) > 0.95
    assert model.score(texts, labels) > 0.95


def test_balanced_classes_are_both_predicted_where_the_signal_is_weak(reviews):
    texts, labels = reviews("b", 1200, (0.93, 0.07))
    labels[::2] = np.random.default_rng(0).permutation(labels[::2])
    raw = reviews("k", 800, (0.9, 0.1))[0]
    model = adapt(make_classifier(class_weight="balanced"), source=(texts, labels), unlabeled=raw)
    assert 0.15 < model.predict(raw).mean() < 0.6


def test_the_true_share_of_a_rare_class_does_not_hide_it(reviews):
    texts, labels = reviews("k", 2000, (0.97, 0.03))
    model = adapt(make_classifier(target_prior=[97, 3]), source=reviews("b", 600), unlabeled=texts)
    assert roc_auc_score(labels, model.decision_function(texts)) > 0.9
    assert recall_score(labels, model.predict(texts)) > 0.35


def test_the_topic_of_a_rare_class_does_not_take_the_target_over(reviews):
    texts, labels = reviews("b", 900, (0.48, 0.48, 0.04))
    texts = [
        text + " virus outbreak" * int(label == 2)
        for text, label in zip(texts, labels, strict=True)
    ]
    raw = [f"{text} virus outbreak" for text in reviews("b", 600, (0.48, 0.48, 0.04), seed=1)[0]]
    model = adapt(source=(texts, labels), unlabeled=raw)
    assert model[-1].target_prior_[2] < 0.2
    assert (model.predict(raw) == 2).mean() < 0.4


def test_a_class_that_only_target_labels_have_is_learnt():
    source, given, (texts, labels) = intents(10, 200), intents(11, 66, 1), intents(11, 330, 2)
    model = adapt(source=source, target=given, unlabeled=texts)
    assert model.score(texts, labels) > 0.95
    assert (model.predict(texts)[labels == 10] == 10).mean() > 0.8


def test_a_source_that_misleads_is_set_aside(reviews):
    (texts, labels), given, test = reviews("k", 800, seed=2), reviews("k", 100), reviews("k", 999)
    model = adapt(source=(texts, 1 - labels), target=given)
    assert model.score(*test) > make_classifier().fit(*given).score(*test) - 0.03


@pytest.mark.parametrize("picked", ["at random", "as the least certain", "by class"])
def test_target_labels_tell_the_mix_however_they_were_picked(picked):
    random = np.random.default_rng(0)
    codes = (random.random(4000) < 0.8).astype(int)
    logits = np.outer(2 * codes - 1 + random.normal(size=4000), [-1, 1])
    rows = {
        "at random": np.arange(300),
        "as the least certain": np.argsort(np.abs(logits[:, 0]))[:300],
        "by class": np.append(np.flatnonzero(codes)[:100], np.flatnonzero(1 - codes)[:200]),
    }[picked]
    sample = TargetSample(logits[rows], codes[rows], logits)
    assert sample.is_picked_by_class() == (picked == "by class")
    assert sample.mix(np.array([0.5, 0.5]))[1] == pytest.approx(0.8, abs=0.06)


def messages(n_rows, spam_share, lure_rates, own_words, seed):
    """Spam has more lures, and ``own_words`` of its hundred other words are never in ham."""
    random = np.random.default_rng(seed)
    labels = (random.random(n_rows) < spam_share).astype(int)
    texts = [
        [f"lure{word}" for word in random.integers(30, size=n_lures)]
        + [f"calm{word}" for word in random.integers(30, size=6 - n_lures)]
        + [f"w{word + label * own_words}" for word in random.integers(100, size=3)]
        for label, n_lures in zip(
            labels, random.binomial(6, np.take(lure_rates, labels)), strict=True
        )
    ]
    return np.array(list(map(" ".join, texts)), dtype=object), labels


def test_target_labels_from_one_corner_do_not_starve_a_class():
    source = messages(300, 0.5, (0.1, 0.6), 0, seed=1)
    texts, labels = messages(800, 0.12, (0.1, 0.55), 70, seed=11)
    spammiest = np.argsort(-make_classifier().fit(*source).decision_function(texts))
    rows = np.append(spammiest[labels[spammiest] == 0][:98], np.flatnonzero(labels)[:2])
    model = adapt(source=source, target=(texts[rows], labels[rows]), unlabeled=texts)
    assert model[-1].target_prior_[1] > labels.mean() / 2


def test_labels_that_are_named_otherwise_in_the_target_are_refused():
    source, texts = (["a", "b"] * 3, ["ham", "spam"] * 3), ["a", "b"]
    with pytest.raises(ValueError, match=r"\['0', '1'\] where .* \['ham', 'spam'\]"):
        adapt(source=source, target=(texts, ["0", "1"]))
    with pytest.raises(ValueError, match="name them alike"):
        adapt(source=[source, (texts, ["0", "1"])])
    with pytest.warns(UserWarning, match="name them alike"):
        adapt(source=source, target=(texts, ["ok", "spam"]))


@pytest.mark.parametrize("kind", ["contrary", "random"])
def test_an_unlike_source_does_not_drag_a_good_one_down(reviews, kind):
    good, (texts, labels) = reviews("k", 200, seed=2), reviews("b", 1500)
    bad = texts, 1 - labels if kind == "contrary" else np.random.default_rng(0).permutation(labels)
    raw, test = reviews("k", 400)[0], reviews("k", 1500, seed=1)
    alone, both = (adapt(source=source, unlabeled=raw) for source in (good, [bad, good]))
    assert both.score(*test) > alone.score(*test) - 0.015


def test_many_classes_keep_sparse_weights():
    model = adapt(source=intents(140, 1120), unlabeled=intents(140, 500, seed=1)[0])
    weights = model[-1].estimator_.coef_
    assert weights.nnz < 0.15 * weights.shape[0] * weights.shape[1]
    assert model.score(*intents(140, 700, seed=2)) > 0.95


def several(reviews, domain, n_texts, seed=0):
    """Two independent labels, one rare, and a third that no row has."""
    first, a = reviews(domain, n_texts, seed=seed)
    second, b = reviews(domain, n_texts, (0.8, 0.2), seed=seed + 10)
    others = [" ".join(word[::-1] + "z" for word in text.split()) for text in second]
    return list(map(" ".join, zip(first, others, strict=True))), np.column_stack([a, b, 0 * a])


def test_each_of_several_labels_adapts(reviews):
    source, (texts, truth) = several(reviews, "b", 700), several(reviews, "k", 1000, seed=1)
    X, y, domains = stack_domains(source=source, unlabeled=texts)
    assert y.shape == (1700, 3) and np.isnan(y[700:]).all()
    plain, adapted = make_classifier().fit(*source), make_classifier().fit(X, y, domains)
    before, after = (f1_score(truth, m.predict(texts), average="micro") for m in (plain, adapted))
    assert after > before + 0.02
    assert (adapted.predict(texts) == (adapted.predict_proba(texts) > 0.5)).all()
    assert not adapted.predict(texts)[:, 2].any()
    assert adapted.score(texts, truth) == (adapted.predict(texts) == truth).all(axis=1).mean()


def test_frames_of_labels_are_matched_by_name():
    texts = ["late parcel", "wrong price", "late, and a wrong price", "hello"] * 5
    frame = pd.DataFrame({"late": [1, 0, 1, 0] * 5, "price": [0, 1, 1, 0] * 5})
    other = frame[["price", "late"]].assign(greeting=[0, 0, 0, 1] * 5)
    X, y, domains = stack_domains(source=(texts, frame), target=(texts, other), unlabeled=["late"])
    assert y.isna().sum().to_dict() == {"late": 1, "price": 1, "greeting": 21}
    model = make_classifier(class_weight={"price": 2}).fit(X, y, domains)
    assert model.classes_.tolist() == ["late", "price", "greeting"]
    assert model.predict(texts[:2]).tolist() == [[1, 0, 0], [0, 1, 0]]
    assert model.score(texts, other) == 1
    with pytest.raises(ValueError, match="3 columns"):
        model.score(texts[:3], [1, 0, 1])


def test_lists_of_names_are_not_taken_for_classes():
    with pytest.raises(ValueError, match="MultiLabelBinarizer"):
        make_classifier().fit(["a", "b"], [["joy", "surprise"], ["joy"]])


def test_a_saved_model_quotes_no_single_row(reviews, tmp_path):
    texts, labels = reviews("b", 40)
    model = adapt(source=(texts, labels), unlabeled=["mail zofia@quux.org card 4111222233334444"])
    save(model, tmp_path / "model")
    saved = (tmp_path / "model").read_bytes()
    assert not any(part in saved for part in (b"zofi", b"quux", b"card", b"41112", b"labels_"))
    assert TextVectorizer().fit(texts).terms_.split("\n")[0].encode() in saved
