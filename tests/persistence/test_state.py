"""Stored names, migrations, and the check that what loads is whole and finite."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

import skda
from skda.io import InputError
from skda.persistence import migrations
from skda.persistence.allowed import class_name, find_class
from skda.persistence.container import read_container
from skda.persistence.names import CLASS_PATHS
from skda.persistence.state import declared_state

FORMAT_1 = Path(__file__).with_name("format-1")


def through_file(model, path):
    skda.save(model, path)
    return skda.load(path)


def earlier(name):
    return skda.load(FORMAT_1 / "estimators" / f"{name}.skda.gz")


def test_each_stored_name_finds_its_class_and_each_estimator_has_one():
    assert [class_name(find_class(name)) for name in CLASS_PATHS] == list(CLASS_PATHS)
    for module in (skda, skda.neural):
        for value in (getattr(module, name) for name in module.__all__):
            if isinstance(value, type) and issubclass(value, BaseEstimator):
                assert class_name(value) in CLASS_PATHS


def test_a_file_names_no_package_and_so_outlives_a_move(tmp_path, monkeypatch):
    skda.save(earlier("CRFTagger"), tmp_path / "m")
    nodes = json.loads(read_container(tmp_path / "m")[0])["nodes"]
    assert {"CRFTagger", "AttributeIndex"} <= {n[1] for n in nodes if n[0] == "instance"}
    monkeypatch.setitem(CLASS_PATHS, "CRFTagger", "skda.CRFTagger")
    assert isinstance(skda.load(tmp_path / "m")[-1], skda.CRFTagger)


def test_migrations_run_in_the_order_of_formats_and_only_since_the_files(monkeypatch):
    monkeypatch.setattr(migrations, "_MIGRATIONS", [])
    for name, version in [("A", 4), ("A", 2), ("B", 3), ("A", 3)]:
        migrations.migration(name, to_format=version)(lambda s, v=version: s["steps"].append(v))
    migrations.migrate("A", state := {"steps": []}, 2)
    assert state == {"steps": [3, 4]}


def test_every_migration_is_for_a_stored_name():
    assert {name for _, names, _ in migrations._MIGRATIONS for name in names} <= set(CLASS_PATHS)


@pytest.mark.parametrize("path", sorted(FORMAT_1.rglob("*.gz")), ids=lambda path: path.name)
def test_a_migrated_model_can_be_saved_again(path, tmp_path):
    model = skda.load(path)
    assert type(through_file(model, tmp_path / "m")) is type(model)


def test_a_model_that_lacks_a_part_is_refused(tmp_path):
    assert declared_state(skda.CRFTagger)["transitions_"]
    for name in filter(declared_state(skda.CRFTagger).get, declared_state(skda.CRFTagger)):
        model = earlier("CRFTagger")
        delattr(model[-1], name)
        with pytest.raises(InputError, match=f"CRFTagger lacks {name}"):
            through_file(model, tmp_path / "m")


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_weights_that_are_not_finite_are_refused(bad, tmp_path):
    tagger, encoder = earlier("CRFTagger"), skda.load(FORMAT_1 / "neural-encoder.skda.gz")
    own, foreign = (
        kind().fit(np.eye(2), [0, 1]) for kind in (skda.MCLClassifier, LogisticRegression)
    )
    for model, weights in [
        (tagger, tagger[-1].coef_.data),
        (encoder, next(w for w in encoder.weights_.values() if w.dtype.kind == "f")),
        (own, own.coef_),
        (foreign, foreign.coef_),
    ]:
        weights.flat[0] = bad
        with pytest.raises(InputError, match="NaN or infinity in"):
            through_file(model, tmp_path / "m")
