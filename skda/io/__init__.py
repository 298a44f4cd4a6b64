"""Readers and writers for users' files; :mod:`skda.io.datasets` loads public corpora."""

from skda.io.annotations.conll import ConllFile, read_conll, split_at_documents
from skda.io.annotations.conll_columns import looks_like_conll, refuse_columns
from skda.io.annotations.conll_lines import Block
from skda.io.annotations.conll_writer import (
    Retagger,
    conllu_place,
    format_conllu,
    format_sentence,
    tag_place,
    write_conll,
)
from skda.io.exports.reader import (
    Export,
    as_documents,
    looks_like_export,
    read_annotated,
    shows_spans,
    shows_tokens,
)
from skda.io.exports.word_lists import read_word_list
from skda.io.exports.writer import (
    ANNOTATION_FORMS,
    Document,
    write_annotated,
    write_choices,
    write_documents,
)
from skda.io.parallel.links import LINK, read_links, write_links
from skda.io.parallel.sentences import read_parallel, read_parallel_text
from skda.io.parallel.units import ParallelText
from skda.io.tables.documents import Documents, clean_text, read_labeled, read_texts
from skda.io.tables.formats import Layout, Table
from skda.io.tables.label_cells import NOT_LABELED
from skda.io.tables.pool import Pool
from skda.io.tables.rows import Labels, Row, as_text
from skda.io.tables.writer import OUTPUT_FORMS, form_of_name, write_extended, write_table
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, InputWarning, display_name, quoted, warn
from skda.io.text.guesses import GUESS_KEY, guess_mark
from skda.io.text.labels import SPAN_TAG, label_key
from skda.io.text.lines import iter_blocks, iter_lines, lines_of, read_lines
from skda.io.text.output import check_output_name, check_outputs, write_bytes, write_text
from skda.io.text.sentences import iter_token_lists, tokenize_lines
from skda.io.text.source import Source, suffix_of

__all__ = [
    "ANNOTATION_FORMS",
    "GUESS_KEY",
    "LINK",
    "NOT_LABELED",
    "OUTPUT_FORMS",
    "SPAN_TAG",
    "Block",
    "ConllFile",
    "Document",
    "Documents",
    "Export",
    "FilePath",
    "InputError",
    "InputWarning",
    "Labels",
    "Layout",
    "ParallelText",
    "Pool",
    "Retagger",
    "Row",
    "Source",
    "Table",
    "as_documents",
    "as_text",
    "check_output_name",
    "check_outputs",
    "clean_text",
    "conllu_place",
    "display_name",
    "form_of_name",
    "format_conllu",
    "format_sentence",
    "guess_mark",
    "iter_blocks",
    "iter_lines",
    "iter_token_lists",
    "label_key",
    "limits",
    "lines_of",
    "looks_like_conll",
    "looks_like_export",
    "quoted",
    "read_annotated",
    "read_conll",
    "read_labeled",
    "read_lines",
    "read_links",
    "read_parallel",
    "read_parallel_text",
    "read_texts",
    "read_word_list",
    "refuse_columns",
    "shows_spans",
    "shows_tokens",
    "split_at_documents",
    "suffix_of",
    "tag_place",
    "tokenize_lines",
    "warn",
    "write_annotated",
    "write_bytes",
    "write_choices",
    "write_conll",
    "write_documents",
    "write_extended",
    "write_links",
    "write_table",
    "write_text",
]
