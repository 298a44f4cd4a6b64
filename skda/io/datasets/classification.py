"""Labelled documents: Amazon reviews and Weibo posts."""

import html
import json
import random
import re
from collections.abc import Iterator

from skda.io.datasets.sources import check_choice, corpus_lines, local_file

AMAZON_DOMAINS = ("books", "dvd", "electronics", "kitchen")
_POLARITIES = ("positive", "negative")
# The files look like XML, but have no root, bare ampersands and control characters.
_REVIEW = re.compile(r"<title>\n(.*?)\n?</title>.*?<review_text>\n(.*?)\n?</review_text>", re.S)


def _review_lines(form: str, domain: str) -> Iterator[tuple[str, list[str]]]:
    check_choice("domain", domain, AMAZON_DOMAINS)
    if (form, domain) == ("sorted_data_acl", "kitchen"):
        domain = "kitchen_&_housewares"
    for label in _POLARITIES:
        yield label, corpus_lines(f"amazon/{form}/{domain}/{label}.review")


def _plain(review: str) -> str:
    return " ".join(html.unescape(review).split())


def load_amazon(domain: str) -> tuple[list[str], list[str]]:
    """The 2,000 labelled Amazon reviews of a domain (Blitzer et al. 2007).

    Parameters
    ----------
    domain : {"books", "dvd", "electronics", "kitchen"}

    Returns
    -------
    texts : list of str
        Each is "title. body", on one line, with HTML entities resolved.
    labels : list of str
        1,000 "positive", then 1,000 "negative".
    """
    texts, labels = [], []
    for label, lines in _review_lines("sorted_data_acl", domain):
        reviews = _REVIEW.findall("\n".join(lines))
        texts += [_plain(f"{title}. {body}") for title, body in reviews]
        labels += [label] * len(reviews)
    return texts, labels


def load_amazon_unlabeled(domain: str) -> list[str]:
    """About 5,500 further reviews of a domain, in the form of :func:`load_amazon`'s.

    They are ``amazon/unlabeled/<domain>.txt`` under ``SKDA_DATA`` if that is there. If not, they
    are the 6,000 of Li et al. (2018), less repeats and copies of any labelled review.
    """
    check_choice("domain", domain, AMAZON_DOMAINS)
    if local_file(name := f"amazon/unlabeled/{domain}.txt"):
        return list(map(_plain, corpus_lines(name)))
    labeled = {_ending(text) for other in AMAZON_DOMAINS for text in load_amazon(other)[0]}
    reviews = {
        _ending(review): review
        for label in _POLARITIES
        for review in map(_plain, corpus_lines(f"amazon/hatn/{domain}/review_{label}"))
    }
    pool = [review for ending, review in reviews.items() if ending and ending not in labeled]
    # The files are sorted by label, which a slice of the pool must not give away.
    random.Random(0).shuffle(pool)
    return pool


def _ending(review: str) -> str:
    """What copies of a review share, whatever their titles and punctuation."""
    return re.sub(r"\W", "", review.lower())[-80:]


def load_amazon_counts(domain: str) -> tuple[list[dict[str, int]], list[str]]:
    """Blitzer's own counts of unigrams and ``a_b`` bigrams, for :func:`load_amazon`'s reviews."""
    counts, labels = [], []
    for label, lines in _review_lines("processed_acl", domain):
        for line in lines:
            features = (feature.rpartition(":") for feature in line.split(" "))
            counts.append({name: int(n) for name, _, n in features if name not in ("#label#", "")})
            labels.append(label)
    return counts, labels


def load_smp2020(domain: str, split: str) -> tuple[list[str], list[str]]:
    """Weibo posts and their six emotions, from the SMP2020-EWECT task.

    Parameters
    ----------
    domain : {"usual", "virus"}
    split : {"train", "dev", "test"}
        Only "virus" has "train".
    """
    check_choice("domain", domain, ("usual", "virus"))
    names = {"dev": "eval_labeled", "test": "test_labeled"}
    if domain == "virus":
        names["train"] = "train"
    check_choice("split", split, names)
    posts = json.loads("\n".join(corpus_lines(f"smp2020_ewect/{domain}_{names[split]}.txt")))
    return [post["content"] for post in posts], [post["label"] for post in posts]
