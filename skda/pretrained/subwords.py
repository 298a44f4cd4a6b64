"""An encoder's tokeniser, in a form that a model file can hold."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from skda._caches import CachesMixin
from skda._extras import import_extra
from skda.corpus import Corpus, offsets_from, select_rows
from skda.pretrained.checkpoint import Checkpoint
from skda.pretrained.pieces import Pieces

_TEXTS_AT_ONCE = 1000
_PIECES_A_WORD = 12  # the rest of a longer word, such as a link, is not read
_SURROGATES = re.compile("[\ud800-\udfff]")
_WORD_PIECE_CLASSES = re.compile("(Distil)?BertTokenizer|ElectraTokenizer")


class Subwords(CachesMixin):
    """How an encoder cuts text into pieces, and what it expects around them.

    Attributes
    ----------
    prompt : str
        What stands before the text in each window.
    pooling : {"mean", "cls", "max"} or None
        How a sentence encoder makes a window one vector.
    window : int
        The most pieces that it reads at once, its own marks and prompt aside.
    before, after : list of int
        The marks and prompt around each window.
    """

    tokenizer_json: str | None
    unknown: int
    marks: list[int]
    n_unpooled: int  # the first pieces of a window, where the prompt does not count

    @classmethod
    def of(cls, checkpoint: Checkpoint, max_length: int) -> Subwords:
        """A checkpoint's own, for windows of at most some length."""
        tokenizer, subwords = _read_tokenizer(checkpoint), cls()
        subwords.tokenizer_json = tokenizer.to_str()
        added = tokenizer.get_added_tokens_decoder()
        subwords.marks = [piece for piece, token in added.items() if token.special]
        unknown = (piece for piece, token in added.items() if "unk" in token.content.lower())
        subwords.unknown = next(unknown, 0)
        tokenizer.no_padding()
        marked = tokenizer.encode("a")
        subwords._frame(marked.ids, marked.special_tokens_mask, max_length)
        return subwords

    def _frame(self, example: list[int], is_mark: list[int], max_length: int) -> None:
        """Learn the marks around a window from an example."""
        text = np.flatnonzero(np.equal(is_mark, 0))
        self.before, self.after = example[: text[0]], example[text[-1] + 1 :]
        self.window = max_length - len(self.before) - len(self.after)
        self.prompt, self.n_unpooled = "", 0
        self.pooling: str | None = None

    def read_documents(self, prompt: str, pooling: str | None, pools_prompt: bool) -> None:
        """Read whole texts, as a sentence encoder was trained to."""
        (pieces,) = self._encode([prompt.rstrip(" ")])  # the space goes with the next word
        if len(pieces) > self.window // 2:
            raise ValueError(f"The prompt {prompt!r} fills most of a window. Raise max_length.")
        self.prompt, self.pooling = prompt, pooling
        self.before, self.window = self.before + pieces, self.window - len(pieces)
        self.n_unpooled = len(self.before) if pieces and not pools_prompt else 0

    def of_texts(self, texts: Sequence[str]) -> Pieces:
        """Rows of one unit each."""
        return Pieces.of(*self.split(texts), np.arange(len(texts) + 1))

    def of_spaced_texts(self, texts: Sequence[str]) -> Pieces:
        """As ``of_texts``, but each distinct word is split once, and white space is not read."""
        text = Corpus.from_sentences([text.split() or [""] for text in texts])
        pieces, offsets = self.split(text.words)
        places, word_offsets = select_rows(offsets, text.ids)
        return Pieces.of(pieces[places], word_offsets[text.offsets], np.arange(len(texts) + 1))

    def of_sentences(self, text: Corpus) -> Pieces:
        """Rows with a unit for each token. Each distinct word is split once."""
        pieces, offsets = self.split_words(text.words)
        places, unit_offsets = select_rows(offsets, text.ids)
        return Pieces.of(pieces[places], unit_offsets, text.offsets)

    def piece_by_piece(self, text: Corpus) -> tuple[Pieces, np.ndarray]:
        """Rows with a unit for each piece, and which of those starts each token."""
        pieces, offsets = self.split(text.words)
        places, words = select_rows(offsets, text.ids)
        each = Pieces.of(pieces[places], np.arange(len(places) + 1), words[text.offsets])
        return each, words[:-1]

    def split_words(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """As ``split``, but only the start of a very long word."""
        pieces, offsets = self.split(words)
        read = np.arange(len(pieces)) - np.repeat(offsets[:-1], np.diff(offsets)) < _PIECES_A_WORD
        return pieces[read], offsets_from(read)[offsets]

    def split(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """All texts' pieces, and each text's offset. A text has at least one."""
        parts = [np.zeros(0, dtype=np.int32)]
        lengths: list[int] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            # The space makes a word's pieces those that it has inside a sentence.
            batch = [" " + _SURROGATES.sub("", t) for t in texts[start : start + _TEXTS_AT_ONCE]]
            rows = [pieces or [self.unknown] for pieces in self._encode(batch)]
            parts.append(np.fromiter(chain.from_iterable(rows), dtype=np.int32))
            lengths += map(len, rows)
        ids = np.concatenate(parts)
        ids[np.isin(ids, self.marks)] = self.unknown  # a Unigram model spells "<pad>" as the mark
        return ids, offsets_from(lengths)

    @cached_property
    def _encode(self) -> Callable[[list[str]], list[list[int]]]:
        return self._new_encode()

    def _new_encode(self) -> Callable[[list[str]], list[list[int]]]:
        """What gives each text's pieces, without marks. A user's "[SEP]" is text."""
        compiled = _tokenizers().Tokenizer.from_str(self.tokenizer_json)
        compiled.no_padding()
        compiled.no_truncation()
        compiled.encode_special_tokens = True
        return lambda texts: [
            found.ids for found in compiled.encode_batch_fast(texts, add_special_tokens=False)
        ]


def _read_tokenizer(checkpoint: Checkpoint) -> Any:
    if path := checkpoint.path("tokenizer.json"):
        reader = _tokenizers().Tokenizer
        try:
            return reader.from_file(str(path))
        except Exception as error:  # the library raises no narrower kind
            raise ValueError(f"its tokenizer.json is damaged: {error}") from None
    settings = checkpoint.settings("tokenizer_config.json")
    is_word_piece = _WORD_PIECE_CLASSES.match(settings.get("tokenizer_class") or "BertTokenizer")
    if is_word_piece and (path := checkpoint.path("vocab.txt")):
        return _tokenizers().BertWordPieceTokenizer(
            str(path),
            lowercase=settings.get("do_lower_case", True),
            strip_accents=settings.get("strip_accents"),
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        )
    raise ValueError("it has neither tokenizer.json nor BERT's vocab.txt.")


def _tokenizers() -> Any:
    return import_extra("tokenizers", "encoder", "An encoder")
