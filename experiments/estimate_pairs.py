"""The pairs on which the report's estimate is measured, by family.

Beside shifted pairs, each kind of task has some with no shift, and classifiers also have skewed
targets and small sources, as users do.
"""

from typing import Any, NamedTuple

import numpy as np

from experiments import tagger_pairs
from experiments.reviews import Labeled, reviews
from experiments.tasks import OTHER_PAIRS, OUT_OF_SCOPE, SCORECARD, domain, task
from skda.io.datasets import load_smp2020

_MOST_TEXTS, _SMALL_SOURCE = 2000, 300
_MOST_SOURCE_SENTENCES, _MOST_TARGET_SENTENCES = 3000, 1500


class Pair(NamedTuple):
    """``variant`` is "", "in scope", "skewed", "small source" or "no shift"."""

    task: str
    family: str
    source: str
    target: str
    variant: str = ""

    @property
    def group(self) -> str:
        """What is left out together, since its corpora share text or makers."""
        return _GROUPS.get(self.family, self.family)

    @property
    def name(self) -> str:
        own = f"{self.source} → {self.target}" if self.target else self.source
        return f"{self.family}: {own}" + (f", {self.variant}" if self.variant else "")


def _listed(kind: str, text: str, variant: str = "") -> list[Pair]:
    return [Pair._make([kind, *pair.split(), variant]) for pair in text.split(",")]


def _halved(kind: str, text: str) -> list[Pair]:
    return [Pair._make([kind, *pair.split(), "", "no shift"]) for pair in text.split(",")]


_GROUPS = {"hint3_curekart": "hint3", "hint3_powerplay11": "hint3", "stars": "vader"}
CLASSES = [
    *(Pair("classes", *pair) for pair in SCORECARD + OTHER_PAIRS),
    *_listed(
        "classes",
        """amazon books kitchen, amazon electronics dvd, amazon kitchen electronics,
        smp2020 usual virus, smp2020 virus usual""",
    ),
    *_listed("classes", "hint3_curekart train live, hint3_powerplay11 train live", "in scope"),
    *_listed(
        "classes",
        """spam sms youtube, spam youtube sms, hate stormfront davidson, vader movies amazon,
        crisis colorado_wildfires australia_bushfire, newsgroups a b, zh_reviews book fruit""",
        "skewed",
    ),
    *_listed(
        "classes",
        """banking77 train test, spam sms youtube, vader amazon tweets, newsgroups a b,
        nyt_topics 1996_2000 2002_2006, zh_reviews hotel computer""",
        "small source",
    ),
    *_halved(
        "classes",
        """spam sms, spam youtube, hate stormfront, vader tweets, stars alexa, umsab english,
        crisis australia_bushfire, zh_reviews hotel, xsid english""",
    ),
]
LABELS = [
    *_listed("labels", "nlupp banking hotels, nlupp hotels banking, goemotions train test"),
    *_listed("labels", "nlupp banking hotels, goemotions train test", "small source"),
    *_halved("labels", "nlupp banking, nlupp hotels"),
]


def _tagged(source: str, target: str, **options: Any) -> tagger_pairs.Pair:
    return tagger_pairs.Pair(source, target, target, **options)


_NEWS, _WEB = tagger_pairs.NEWS, tagger_pairs.WEB
_TAGGED = {
    **tagger_pairs.AS_WRITTEN,
    **tagger_pairs.SURFACES,
    "news → news": _tagged(_NEWS, "conll2003/dev"),
    "Spanish news → Spanish news": _tagged("conll2002-es/train", "conll2002-es/dev"),
    "Dutch news → Dutch news": _tagged("conll2002-nl/train", "conll2002-nl/dev"),
    "pathways → pathways": _tagged("bionlp13pc/train", "bionlp13pc/dev"),
    "news → Spanish news": _tagged(_NEWS, "conll2002-es/dev"),
    "social media → other social media": _tagged("wnut17/train", "wnut17/dev"),
    "GUM interviews → how-to guides": _tagged("gum/interview", "gum/whow"),
    "web → web, POS": _tagged(_WEB, "ewt/dev"),
    "tweets → tweets, POS": _tagged("ritter/train", "ritter/dev"),
    "ARK's tweets → ARK's tweets, POS": _tagged("ark/train", "ark/dev"),
    "web → news, POS": _tagged(_WEB, "ud-en_pud/test"),
    "web → Spanish news, POS": _tagged(_WEB, "ud-es_pud/test"),
    "Spanish web → Spanish news, POS": _tagged("ud-es_gsd/dev", "ud-es_pud/test"),
}
_ALIKE = (
    *("news → news", "Spanish news → Spanish", "Dutch", "pathways → pa"),
    *("web → web", "tweets → tweets", "ARK"),
)


def _tagger_pair(name: str, pair: tagger_pairs.Pair) -> Pair:
    """Its family is its target's corpus."""
    family = pair.test.partition("/")[0].removesuffix("pc").removesuffix("cg")
    variant = "no shift" if name.startswith(_ALIKE) else ""
    return Pair("tags" if "POS" in name else "spans", family, name, "", variant)


_LEFT_OUT = ("all of Wikipedia", "Wikipedia, capitals", "sentence case", "without accents")
TAGGERS = [
    _tagger_pair(name, pair)
    for name, pair in _TAGGED.items()
    if not any(part in name for part in _LEFT_OUT)
]


def corpora(pair: Pair) -> tuple[tuple, tuple]:
    """The labelled source, and the target with the labels that no model sees."""
    if pair.task in ("tags", "spans"):
        source, target = _sentences(_TAGGED[pair.source])
        return _thinned(source, _MOST_SOURCE_SENTENCES), _thinned(target, _MOST_TARGET_SENTENCES)
    source, target = _documents(pair)
    if pair.variant == "small source":
        source = source.take(slice(_SMALL_SOURCE))
    if pair.variant == "in scope":
        target = target.take(target.labels != OUT_OF_SCOPE)
    target = target.take(slice(_MOST_TEXTS))
    if pair.task == "classes":
        return source, target
    sets = [[set(row.split(",")) - {""} for row in side.labels] for side in (source, target)]
    shared = set().union(*sets[0]) & set().union(*sets[1])
    own, gold = ([row & shared for row in side] for side in sets)
    return (source.texts, own), (target.texts, gold)


def _documents(pair: Pair) -> tuple[Labeled, Labeled]:
    names = pair.source, pair.target
    if pair.variant == "no shift":
        rows = domain(pair.family, pair.source).take(slice(2400))
        return rows.take(np.s_[::2]), rows.take(np.s_[1::2])
    if pair.family == "amazon":
        return reviews(pair.source), reviews(pair.target)
    if pair.family == "smp2020":
        source, target = (Labeled.of(*load_smp2020(name, "dev")) for name in names)
        return source, target
    return task(pair.family, *names, skew=int(pair.variant == "skewed"))[:2]


def _sentences(pair: tagger_pairs.Pair) -> tuple[tuple, tuple]:
    rows = tagger_pairs.rows_of(pair._replace(raw=(), n_labeled=tagger_pairs.ALL))
    (X, y), target = rows["source"], rows["target"]
    if pair.types:  # the source keeps only the types that the target marks
        kinds = {tag[2:] for tags in target[1] for tag in tags}
        y = [[tag if tag[2:] in kinds else "O" for tag in tags] for tags in y]
    return (X, y), target


def _thinned(rows: tuple, most: int) -> tuple:
    step = -(-len(rows[0]) // most)
    return rows[0][::step], rows[1][::step]
