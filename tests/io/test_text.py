import gzip
import io
import subprocess
import sys
import tracemalloc

import pytest

from skda.io import InputError, InputWarning, read_labeled, read_lines

pytestmark = pytest.mark.filterwarnings("ignore:.*read it as")

WESTERN = ["The café’s crème brûlée costs £5", "", "“Fine” – I said"]
CHINESE = ["这个水壶很好用", "质量太差了，不推荐"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        *[(WESTERN, e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")],
        *[(CHINESE, e) for e in ("utf-8", "utf-16", "gb18030")],
        (["Очень хороший чайник, рекомендую"], "cp1251"),
        (["Logitech\ufffd mouse"], "utf-8"),
        ([f"padded caf\xe9{n}\0 and so on" for n in range(9)], "utf-8"),
        (["Czajnik działa świetnie, choć pokrywka jest trochę luźna."], "cp1250"),
        (["Konvice se rozbila hned první týden, nikomu ji nedoporučuji."], "cp1250"),
        (["Ο βραστήρας χάλασε την πρώτη εβδομάδα."], "cp1253"),
        (["Su ısıtıcısı ilk haftada bozuldu, kimseye tavsiye etmiyorum, çok kötüydü."], "cp1254"),
        *[([line], "cp1252") for line in ("It’s like a gift.", "It cost €5", "A naïve plan")],
        ([f"{CHINESE[0]}，只要5€"], "gb18030"),
        (["這個水壺很好用，只要5€", "品質太差了，不推薦"], "cp950"),
        (["このゲームはとても面白いですが、少し高いと思います。"], "cp932"),
        (["真是防不胜防啊"], "gb18030"),
    ],
)
def test_encodings_and_line_endings(tmp_path, lines, encoding, ending):
    content = ending.join(lines).encode(encoding)
    for packed in (content, gzip.compress(content)):
        (tmp_path / "f").write_bytes(packed)
        assert read_lines(tmp_path / "f") == lines


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("filler", [2**18 - 4, 2**18 - 5, 700_000])
def test_the_first_accent_may_come_late_or_between_blocks(tmp_path, encoding, filler):
    lines = ["x" * (filler - 2), "café au lait", "end"]
    (tmp_path / "f").write_bytes("\r\n".join(lines).encode(encoding))
    assert read_lines(tmp_path / "f") == lines


def test_a_legacy_encoding_is_known_by_lines_that_follow_much_english(tmp_path):
    lines = ["The kettle works well."] * 5000 + ["Очень хороший чайник, рекомендую всем."] * 20
    (tmp_path / "f").write_bytes("\n".join(lines).encode("cp1251"))
    assert read_lines(tmp_path / "f") == lines


def test_a_guess_is_shown_with_its_reading_but_unicode_and_a_given_name_are_not(tmp_path, recwarn):
    for written, given in [("utf-8", None), ("utf-16", None), ("cp1252", "cp1252")]:
        (tmp_path / "f").write_bytes("Fine.\nThe café’s £5 kettle".encode(written))
        read_lines(tmp_path / "f", encoding=given)
    assert not recwarn
    with pytest.warns(InputWarning, match="as cp1252: 'The café’s £5 kettle'.*--encoding"):
        read_lines(tmp_path / "f")


def test_a_folder_shows_a_few_guesses_and_counts_the_rest(tmp_path):
    (tmp_path / "good").mkdir()
    for number in range(10):
        (tmp_path / "good" / str(number)).write_bytes(WESTERN[0].encode("cp1252"))
    with pytest.warns(InputWarning) as caught:
        assert read_labeled(tmp_path)[0] == WESTERN[:1] * 10
    assert len(caught) == 4 and "7 more" in str(caught[-1].message)


def test_only_line_endings_end_lines(tmp_path):
    (tmp_path / "f").write_text("a\u2028b\x0cc\x85d and more\ne\n", encoding="utf-8")
    assert read_lines(tmp_path / "f") == ["a\u2028b\x0cc\x85d and more", "e"]


def test_gzipped_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a\nb\n"))))
    assert read_lines("-") == ["a", "b"]


@pytest.mark.parametrize("encoding", [None, "gbk"])
def test_windows_euro_sign_in_gbk(tmp_path, encoding):
    (tmp_path / "f").write_bytes(b"\x80".join(part.encode("gbk") for part in CHINESE))
    assert read_lines(tmp_path / "f", encoding=encoding) == ["€".join(CHINESE)]


@pytest.mark.parametrize("step", [1, -1])
def test_utf8_with_a_stray_byte_is_refused_with_a_remedy_that_works(tmp_path, step):
    (tmp_path / "f").write_bytes(b"\n".join(["Zoë is in".encode(), b"We\x92re out"][::step]))
    with pytest.raises(InputError, match=r"--encoding utf-8\+cp1252"):
        read_lines(tmp_path / "f")
    assert read_lines(tmp_path / "f", encoding="utf-8+cp1252") == ["Zoë is in", "We’re out"][::step]


def test_a_given_encoding_is_used(tmp_path):
    (tmp_path / "f").write_bytes("żółć".encode("iso-8859-2"))
    assert read_lines(tmp_path / "f", encoding="iso-8859-2") == ["żółć"]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("señor\n".encode() * 1000 + b"se\xf1or\n", None, "line 1001: .*--encoding"),
        ("señor\n".encode() * 2 + b"se\xf1or\n", None, "line 3: .*--encoding"),
        (b"ok\ncaf\xe9\n", "utf-8", "line 2: .*--encoding"),
        (b"ok", "rot13", "no encoding 'rot13'"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), None, "does not look like text"),
        (gzip.compress(b"some text" * 100)[:-9], None, "cut or damaged"),
    ],
    ids=["mixed", "mixed early", "wrong", "unknown", "binary", "cut"],
)
def test_errors_name_the_cause(tmp_path, content, encoding, message):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_lines(tmp_path / "f", encoding=encoding)


def test_a_line_past_the_limit_is_refused_before_the_rest_is_read(tmp_path):
    (tmp_path / "f").write_bytes(b"fine\n" + b"x" * 60_000_000)
    tracemalloc.start()
    with pytest.raises(InputError, match=r"line 2: .*10,000,000 char"):
        read_lines(tmp_path / "f")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("through_a_pipe", [False, True])
def test_a_gzip_bomb_is_refused_under_a_memory_cap(tmp_path, through_a_pipe):
    bomb = gzip.compress((b"x" * 9999 + b"\n") * 100) * 4000
    (tmp_path / "f").write_bytes(bomb)
    code = (
        "import resource, sys, skda.io; resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29));"
        "skda.io.read_lines(sys.argv[1])"
    )
    command = [sys.executable, "-c", code, "-" if through_a_pipe else tmp_path / "f"]
    assert b"unpacks to over 200" in subprocess.run(command, input=bomb, capture_output=True).stderr
