import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from skda.io import datasets
from skda.io.datasets import CorpusNotFoundError, sources

TWEETS = b"hi\tUH\n\n@sam\tUSR\n"


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Every test downloads from a local folder, if at all."""
    (served := tmp_path / "served").mkdir()
    httpd = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("SKDA_MIRROR", f"http://127.0.0.1:{httpd.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SKDA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SKDA_DATA", str(tmp_path / "data"))
    yield served
    httpd.shutdown()
    httpd.server_close()


@pytest.fixture
def put(tmp_path):
    def write(name, text):
        path = tmp_path / "data" / f"{name}.gz"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()))

    return write


@pytest.fixture
def pinned(server, monkeypatch):
    checksum = hashlib.sha256(TWEETS).hexdigest()
    monkeypatch.setattr(sources, "_downloads", lambda: {"ritter/dev": ("tweets", checksum)})
    monkeypatch.delenv("SKDA_DATA")
    return server / "tweets"


def test_a_download_is_cached(pinned):
    pinned.write_bytes(TWEETS)
    expected = ([["hi"], ["@sam"]], [["UH"], ["USR"]])
    assert datasets.load_tagged("ritter", "dev") == expected
    pinned.unlink()
    assert datasets.load_tagged("ritter", "dev") == expected


def test_a_missing_or_changed_download_is_refused_and_not_kept(pinned, tmp_path):
    with pytest.raises(CorpusNotFoundError, match=r"404.*Put it at ritter/dev"):
        datasets.load_tagged("ritter", "dev")
    pinned.write_bytes(TWEETS + b"more\tNN\n")
    with pytest.raises(CorpusNotFoundError, match="SHA256"):
        datasets.load_tagged("ritter", "dev")
    assert not list((tmp_path / "cache" / "ritter").iterdir())


def test_a_restricted_corpus_says_where_to_get_it_and_put_it():
    with pytest.raises(
        CorpusNotFoundError, match=r"NIST.*https://.*conll2003/eng.train.*SKDA_DATA"
    ):
        datasets.load_tagged("conll2003", "train")


def test_every_tagged_file_has_a_source_or_directions():
    for splits in datasets.TAGGED_CORPORA.values():
        for name in splits.values():
            assert (name in sources._downloads()) != (name.partition("/")[0] in sources._BY_HAND)


def test_amazon_reviews_and_a_pool_without_them(put):
    review = "<review>\n<title>\n{}\n</title>\n<review_text>\nA & B\x1a\n\n{}\n</review_text>\n"
    for domain in ("books", "dvd", "electronics", "kitchen_&_housewares"):
        put(f"amazon/sorted_data_acl/{domain}/positive.review", review.format("Yes", "&quot;ok"))
        put(f"amazon/sorted_data_acl/{domain}/negative.review", review.format("No", "<b>"))
    put("amazon/hatn/kitchen/review_positive", "YES! a b ok\nNew one\n")
    put("amazon/hatn/kitchen/review_negative", "New one\nOld one\n")
    texts = ['Yes. A & B\x1a "ok', "No. A & B\x1a <b>"]
    assert datasets.load_amazon("kitchen") == (texts, ["positive", "negative"])
    assert sorted(datasets.load_amazon_unlabeled("kitchen")) == ["New one", "Old one"]


def test_ritters_repeated_tweets_are_dropped_and_gum_gets_prefixes(put):
    put("ritter/train", "a\tDT\n\n" * 562)
    put("gum/news.tsv", "we\tperson\nran\tO\n")
    assert len(datasets.load_tagged("ritter", "train")[0]) == 551
    assert datasets.load_tagged("gum", "news")[1] == [["I-person", "O"]]


def test_peoples_daily(put):
    first = "19980101-1/m  王/nr  小明/nr  李/nr  红/nr  在/p  [北京/ns  书店/n]nt  。/w  ”/w  ３/m"
    put("peoples-daily-1998/199801.txt", f"{first}\n\n19980102-1/m  上海/ns\n")
    assert datasets.load_peoples_daily(days=[1]) == (
        [["王小明", "李红", "在", "北京", "书店", "。", "”"], ["3"]],
        [["B-PER", "B-PER", "O", "B-ORG", "I-ORG", "O", "O"], ["O"]],
    )
    assert datasets.load_peoples_daily("upos", days=[2]) == ([["上海"]], [["PROPN"]])


def test_chinese_links_become_0_based_and_english_first(put):
    put("alignment/tsinghua-zh-en.src-tgt", "好 书 ||| a good book\n")
    put("alignment/tsinghua-zh-en.gold", "1-2 2p1\n")
    gold = datasets.load_alignment("zh")
    assert gold == ([(["a", "good", "book"], ["好", "书"])], [{(1, 0)}], [{(1, 0), (0, 1)}])
