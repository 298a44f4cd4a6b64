import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, LinearSVC

import skda

TEXTS = [f"{word} book number {n}" for n in range(10) for word in ("good", "bad")]
LABELS = ["positive", "negative"] * 10


def through_file(value, path):
    holder = skda.Tokenizer()
    holder.value_ = value
    skda.save(holder, path)
    return skda.load(path).value_


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
any_text = st.text(st.characters(max_codepoint=40) | st.characters(categories=["Cs", "Lo"]))
packable = st.one_of(
    st.lists(kind, min_size=16, max_size=20)
    for kind in (any_text, st.integers(), st.integers(0, 2**64), st.floats(allow_nan=False))
)
values = st.recursive(
    scalars | packable | st.binary() | st.frozensets(st.integers(0, 3), max_size=1),
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.tuples(st.text(), st.integers()), inner)
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(value=values)
def test_plain_values_keep_value_and_type(value, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "value.skda"
    assert repr(through_file(value, path)) == repr(value)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    array=arrays.arrays(
        arrays.scalar_dtypes()
        | arrays.unicode_string_dtypes()
        | st.just(np.dtype([("child", "<i8"), ("bits", "<u4", (8,))])),
        arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
    )
)
def test_arrays_keep_dtype_shape_and_bytes(array, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "array.skda"
    for form in (array, array.T, array[..., ::2] if array.ndim else array):
        loaded = through_file(form, path)
        assert (loaded.dtype, loaded.shape) == (form.dtype, form.shape)
        assert loaded.tobytes() == form.tobytes()
        assert loaded.flags.writeable and loaded.flags.aligned


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_matrices(kind, tmp_path):
    dense = np.array([[0, 1.5], [2, 0], [0, 0]], dtype=np.float32)
    loaded = through_file(kind(dense), tmp_path / "m")
    np.testing.assert_array_equal(loaded.toarray(), dense, strict=True)


@pytest.mark.parametrize(
    "steps",
    [
        [TfidfVectorizer(stop_words="english"), LogisticRegression()],
        [TfidfVectorizer(), SelectKBest(chi2, k=2), FunctionTransformer(np.sqrt), MultinomialNB()],
        [HashingVectorizer(n_features=64), SGDClassifier(random_state=np.random.RandomState(0))],
        [TfidfVectorizer(), SGDClassifier(loss="log_loss")],
        [TfidfVectorizer(), TruncatedSVD(2), RandomForestClassifier(3)],
        [make_union(TfidfVectorizer(), TfidfVectorizer(analyzer="char")), SVC()],
        [TfidfVectorizer(), skda.LabeledOnly(CalibratedClassifierCV(LinearSVC()))],
    ],
    ids=lambda steps: type(steps[-1]).__name__,
)
@pytest.mark.filterwarnings("error::sklearn.exceptions.InconsistentVersionWarning")
def test_foreign_steps(steps, tmp_path):
    model = make_pipeline(*steps).fit(TEXTS, LABELS)
    skda.save(model, tmp_path / "m.gz")
    loaded = skda.load(tmp_path / "m.gz")
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    np.testing.assert_array_equal(getattr(loaded, method)(TEXTS), getattr(model, method)(TEXTS))


def test_shared_parts_are_stored_once_and_vocabularies_are_packed(tmp_path):
    inner = skda.Tokenizer()
    inner.vocabulary_ = {f"word{n}": n for n in range(100_000)}
    first, second = through_file([FrozenEstimator(inner), FrozenEstimator(inner)], tmp_path / "m")
    assert first.estimator is second.estimator
    assert first.estimator.vocabulary_ == inner.vocabulary_
    assert (tmp_path / "m").stat().st_size < 20 * 100_000


def test_a_parameter_missing_from_an_older_file_takes_its_default(tmp_path):
    model = skda.DomainPipeline([("tokens", skda.Tokenizer())])
    del model.verbose
    skda.save(model, tmp_path / "m")
    assert skda.load(tmp_path / "m").get_params()["verbose"] is False


def test_a_users_function_is_refused_by_name_and_nothing_is_written(tmp_path):
    def my_tokens(text):
        return text.split()

    model = make_pipeline(TfidfVectorizer(analyzer=my_tokens), MultinomialNB()).fit(TEXTS, LABELS)
    with pytest.raises(ValueError, match=r"steps\[0\]\[1\]\.analyzer, which is .*my_tokens"):
        skda.save(model, tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_a_users_subclass_is_not_saved_as_its_parent(tmp_path):
    class Mine(skda.Tokenizer):
        pass

    with pytest.raises(ValueError, match="Mine"):
        skda.save(Mine(), tmp_path / "m")


def test_a_search_points_to_its_best_estimator(tmp_path):
    search = GridSearchCV(MultinomialNB(), {"alpha": [1]}, cv=2).fit(np.eye(20), LABELS)
    with pytest.raises(ValueError, match="best_estimator_"):
        skda.save(search, tmp_path / "m")
