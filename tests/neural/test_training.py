"""The training loop, through the estimators that use it."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from sklearn.base import clone

import skda
from skda.neural.training import loop as training
from skda.neural.training.hardware import choose_device


def same_weights(first, second):
    return all(np.array_equal(w, second.weights_[name]) for name, w in first.weights_.items())


def test_the_seed_decides_and_global_generators_are_left_alone(tagger, rows):
    X, y, _ = rows
    tagger.set_params(max_epochs=1)
    before = torch.get_rng_state()
    first = clone(tagger).fit(X, y)
    assert torch.equal(before, torch.get_rng_state())
    torch.rand(1)
    assert same_weights(first, clone(tagger).fit(X, y))
    assert not same_weights(first, tagger.set_params(random_state=1).fit(X, y))


def test_early_stopping_restores_the_best_epoch(small, tagged_text):
    # The better it learns the labels, the worse it does on these.
    X, y = tagged_text(30)
    opposite = [["O" if tag != "O" else "B-LOC" for tag in row] for row in y]
    y, opposite = ([[tag[-1] for tag in row] for row in tags] for tags in (y, opposite))
    model = small("tpann", max_epochs=30, patience=2, learning_rate=0.003)
    model.fit(X, y, X_val=X, y_val=opposite)
    scores = [epoch["score"] for epoch in model.history_]
    assert len(scores) < 30
    assert model.score(X, opposite) == max(scores) == scores[-3] > scores[-1]


def test_validation_rows_are_held_out_of_training(small, tagged_text):
    X, y = tagged_text(50)
    (epoch,) = small("tpann", validation_fraction=0.4, max_epochs=1).fit(X, y).history_
    assert "score" in epoch
    assert epoch["tokens"] == pytest.approx(0.6 * sum(map(len, X)), rel=0.1)


def test_a_resumed_fit_ends_as_an_unbroken_one(tagger, rows, tmp_path, monkeypatch):
    X, y, _ = rows
    unbroken = tagger.set_params(max_epochs=2, validation_fraction=0.3).fit(X, y)
    run_epoch, epochs, stop_at = training._Run.epoch, [], len(unbroken.history_)
    stop_at -= unbroken.history_[-1]["stage"] == "self-training"

    def epoch(run, rng):
        epochs.append(1)
        if len(epochs) == stop_at:
            raise KeyboardInterrupt
        run_epoch(run, rng)

    monkeypatch.setattr(training._Run, "epoch", epoch)
    resumed = clone(tagger).set_params(checkpoint_dir=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        resumed.fit(X, y)
    with pytest.raises(ValueError, match="not fitted"):
        resumed.predict(X)
    assert same_weights(unbroken, resumed.fit(X, y))
    assert len(epochs) == len(unbroken.history_) + 1
    assert not list(tmp_path.iterdir())


def test_another_fits_checkpoint_is_not_resumed(small, rows, tmp_path, monkeypatch):
    X, y, _ = rows
    monkeypatch.setattr(training.Trainer, "discard_checkpoints", lambda _: None)
    model = small("tpann", max_epochs=1, checkpoint_dir=tmp_path)
    model.fit(X, y).fit(X, y).fit(X[1:], y[1:]).set_params(dropout=0.2).fit(X, y)
    assert len(list(tmp_path.iterdir())) == 3


def test_divergence_is_an_error(tagger, rows):
    with pytest.raises(ValueError, match=r"diverged.*Lower learning_rate"):
        tagger.set_params(learning_rate=1e30).fit(*rows[:2])
    assert not hasattr(tagger, "weights_")


def test_setting_a_parameter_leaves_the_fitted_network_as_it_is(tagger, rows):
    X, y, _ = rows
    expected = tagger.set_params(max_epochs=1).fit(X, y).predict_marginals(X[:2]).tolist()
    changes = {"frozen": True, "hidden_size": 3, "generate": False, "char_filters": 0}
    tagger.set_params(**{k: value for k, value in changes.items() if k in tagger.get_params()})
    assert tagger.predict_marginals(X[:2]).tolist() == expected


def test_the_scale_of_the_weights_is_of_no_account(small, rows):
    X, y, _ = rows
    model = small("encoder", max_epochs=1)
    assert same_weights(clone(model).fit(X, y), model.fit(X, y, np.full(len(X), 128)))


def test_a_missing_device_refuses_to_train_but_not_to_predict(small, rows):
    X, y, _ = rows
    model = small("tpann", max_epochs=1, device="cpu").fit(X, y)
    expected = model.predict(X).tolist()
    assert model.set_params(device="cuda:99").predict(X).tolist() == expected
    with pytest.raises(ValueError, match="no device 'cuda:99'"):
        model.fit(X, y)
    with pytest.raises(ValueError, match="device must be"):
        choose_device("gpu")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_model_trained_on_a_gpu_loads_on_a_cpu(tagger, rows, tmp_path):
    X, y, _ = rows
    assert next(tagger.set_params(device="auto").fit(X, y).network_.parameters()).is_cuda
    skda.save(tagger, tmp_path / "model")
    script = f"import skda; print(skda.load('model').predict({X[:9].tolist()}).tolist())"
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=hidden, cwd=tmp_path, text=True
    )
    assert printed.strip() == str(tagger.predict(X[:9]).tolist())
