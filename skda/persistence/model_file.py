"""Saving and loading models."""

import json
from typing import Any

import sklearn

import skda
from skda.io import FilePath, InputError, quoted
from skda.persistence.allowed import NotAllowedError
from skda.persistence.container import read_container, write_container
from skda.persistence.flatten import Flattener
from skda.persistence.rebuild import Rebuilder
from skda.persistence.state import StateError


def save(model: Any, path: FilePath) -> None:
    """Write a model to one file, which replaces an earlier one only when it is whole.

    Parameters
    ----------
    model : estimator
        Any of skda's, or a Pipeline of them. Other scikit-learn estimators may be among the
        steps, but tie the file to this version of scikit-learn.
    path : str or path
        A name that ends in ``.gz`` is gzipped.

    Raises
    ------
    ValueError
        If the model holds code, such as a function of yours. Nothing is written then.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(skda.Tokenizer().fit([["can't"]]), f"{folder}/model.skda")
    ...     load(f"{folder}/model.skda").transform(["won't go"])[0]
    ["won't", 'go']
    """
    if not hasattr(model, "get_params"):
        raise ValueError(f"save takes an estimator, then a path; not a {type(model).__name__}.")
    flattener = Flattener()
    root = flattener.add(model, type(model).__name__)
    description = {
        "skda": skda.__version__,
        "scikit-learn": sklearn.__version__,
        "foreign": sorted(flattener.foreign),
        "root": root,
        "nodes": flattener.nodes,
    }
    write_container(path, description, flattener.data)


def load(path: FilePath) -> Any:
    """Read a model that :func:`save` wrote. No code from the file is run.

    Parameters
    ----------
    path : str or path

    Raises
    ------
    skda.io.InputError
        A ``ValueError``, if the file is missing, cut, altered, no model or from a newer skda,
        if the model lacks a part or has weights that are not finite, or if it has steps from
        another version of scikit-learn.
    """
    text, data, version = read_container(path)
    try:
        description = json.loads(text)
        _check_foreign_steps(description, path)
        model = Rebuilder(description["nodes"], data, version).value(description["root"])
        if not hasattr(model, "get_params"):
            raise ValueError("it holds no estimator")
    except InputError:
        raise
    except NotAllowedError as error:
        raise InputError(
            path,
            f"the model names {quoted(error, 80)}, which skda {skda.__version__} does not load. "
            "If a newer skda saved it, upgrade; if not, do not trust the file.",
        ) from None
    except StateError as error:
        raise InputError(path, f"the model cannot be used: {error}. Train it again.") from None
    except ImportError as error:
        raise InputError(path, f"the model needs something that is missing: {error}") from None
    except Exception as error:
        # The checksum is right, so this content was not written by save.
        problem = f"the model file is malformed ({quoted(error, 80)}). Do not trust it."
        raise InputError(path, problem) from None
    return model


def _check_foreign_steps(description: dict, path: FilePath) -> None:
    saved = description["scikit-learn"]
    if description["foreign"] and saved.split(".")[:2] != sklearn.__version__.split(".")[:2]:
        raise InputError(
            path,
            f"the model's {', '.join(description['foreign'])} steps need scikit-learn {saved}, "
            f"which saved them, but this is {sklearn.__version__}. Install that, or train again.",
        )
