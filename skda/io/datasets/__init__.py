"""Public corpora, from the folder named by ``SKDA_DATA`` or else downloaded to a cache."""

from skda.io.datasets.classification import (
    AMAZON_DOMAINS,
    load_amazon,
    load_amazon_counts,
    load_amazon_unlabeled,
    load_smp2020,
)
from skda.io.datasets.peoples_daily import load_peoples_daily
from skda.io.datasets.sources import CorpusNotFoundError, corpus_file, local_file
from skda.io.datasets.tagged import TAGGED_CORPORA, load_tagged
from skda.io.datasets.unlabeled import GoldAlignment, load_alignment, load_parallel, load_raw

__all__ = [
    "AMAZON_DOMAINS",
    "TAGGED_CORPORA",
    "CorpusNotFoundError",
    "GoldAlignment",
    "corpus_file",
    "load_alignment",
    "load_amazon",
    "load_amazon_counts",
    "load_amazon_unlabeled",
    "load_parallel",
    "load_peoples_daily",
    "load_raw",
    "load_smp2020",
    "load_tagged",
    "local_file",
]
