"""Hugging Face's records of ``tokens`` and their tags."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skda.io.exports.json_tools import Rows
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.lines import read_lines

_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "tags", "labels", "ner", "label", "pos_tags", "upos")
_NAME_FILES = ("label.json", "labels.json", "label2id.json", "dataset_info.json", "labels.txt")
_IGNORED = -100  # as transformers marks a token with no tag


def token_key(row: dict) -> str | None:
    """The key of a record's list of strings, if it has one."""
    lists = (key for key in _TOKEN_KEYS if isinstance(row.get(key), list))
    return next((key for key in lists if all(isinstance(item, str) for item in row[key])), None)


def tagged_sentences(
    path: FilePath, rows: Rows, tag_key: str | None, names: Sequence[str] | None, info: bytes | None
) -> tuple[list[list[str]], list[list[str | None]]]:
    """Each record's tokens, and its tags by name, which Parquet's ``info`` may give."""
    keys = [tag_key] if tag_key else _TAG_KEYS
    key = next((key for key in keys if isinstance(rows[0][1].get(key), list)), None)
    if key is None:
        among = ", ".join(map(quoted, rows[0][1]))
        raise InputError(path, f"it has no list of tags. Give --tag-column one of {among}.")
    sentences, tags = [], []
    for line, row in rows:
        tokens, given = row.get(token_key(row) or ""), row.get(key)
        if not (isinstance(tokens, list) and isinstance(given, list) and len(tokens) == len(given)):
            problem = f"the record needs a list of tokens, and one of {key} that is as long."
            raise InputError(path, problem, line)
        if names is None and any(type(tag) is int for tag in given):
            names = _names_in(info, key) or _names_beside(path, key)
        sentences.append(tokens)
        tags.append([_named(tag, names or (), path, line) for tag in given])
    return sentences, tags


def _named(tag: Any, names: Sequence[str], path: FilePath, line: int) -> str | None:
    if tag in (None, _IGNORED) or isinstance(tag, str):
        return tag if isinstance(tag, str) else None
    if type(tag) is not int or not 0 <= tag < len(names):
        problem = f"the tag {quoted(tag)} is not among the {len(names)} that have names."
        raise InputError(path, f"{problem} Give them all, in order, with --tag-names.", line)
    return names[tag]


def _names_in(info: bytes | None, key: str) -> list[str]:
    try:
        return list(json.loads(info or "")["info"]["features"][key]["feature"]["names"])
    except ValueError, KeyError, TypeError:
        return []


def _names_beside(path: FilePath, key: str) -> list[str]:
    for file in (Path(path).with_name(name) for name in _NAME_FILES):
        if os.path.isfile(file):
            return read_tag_names(file, key)
    raise InputError(
        path,
        'its tags are numbers. Put their names beside it in label.json, as {"O": 0, "B-PER": 1}, '
        "or give --tag-names O,B-PER,...",
    )


def read_tag_names(path: Path, key: str) -> list[str]:
    """Names in order, from lines, a JSON list, a table either way round, or a dataset's info."""
    lines = read_lines(path)
    if path.suffix == ".txt":
        return " ".join(lines).split()
    try:
        found = json.loads("\n".join(lines))
        if "features" in found:
            return list(found["features"][key]["feature"]["names"])
        if isinstance(found, list):
            return list(map(str, found))
        is_by_number = all(map(str.isdecimal, found))
        by_number = dict((int(a), b) if is_by_number else (int(b), a) for a, b in found.items())
        return [str(by_number[number]) for number in range(len(by_number))]
    except ValueError, KeyError, TypeError, AttributeError:
        problem = 'it should number the tags from 0, as {"O": 0, "B-PER": 1} does.'
        raise InputError(path, problem) from None
