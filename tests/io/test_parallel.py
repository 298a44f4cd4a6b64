import csv
import gzip
import io
import json
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skda.io import InputError, InputWarning, read_links, read_parallel

PAIRS = [('"Yes," she said', "„Ja“, sagte sie"), ("R&D < sales; a | b", "F&E, Größe"), ("12", "12")]
SIDES = tuple(map(list, zip(*PAIRS, strict=True)))


def tmx(units, header='srclang="en"', encoding="UTF-8"):
    rows = (
        "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        for unit in units
    )
    body = "".join(f"<tu><note>no text</note>{row}</tu>\n" for row in rows)
    start = f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
    return f"{start}<tmx><header {header}/><body>\n{body}</body></tmx>"


def delimited(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="pairs", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_parallel(tmp_path / name, **options)

    return write_and_read


MEMORY = [{"DE-de": escape(target), "en-US": escape(source)} for source, target in PAIRS]
FORMS = {
    "bars": "".join(f"{source} ||| {target}\n" for source, target in PAIRS),
    "bars and links": "".join(f"{source} ||| {target} ||| 0-0\r\n" for source, target in PAIRS),
    "tabs": "".join(f"{source}\t{target}\n" for source, target in PAIRS),
    "ids": "".join(f"{n}\t{pair[0]}\t{n + 9}\t{pair[1]}\n" for n, pair in enumerate(PAIRS)),
    "csv": delimited(PAIRS),
    "languages": delimited([("English", "German"), *PAIRS], ";"),
    "target first": delimited([("note", "target", "source"), *(("x", t, s) for s, t in PAIRS)]),
    "remarks": delimited([("id", "en", "de", "note"), *(("a", *p, "x") for p in PAIRS)]) + ",\n\n",
    "json": "".join(json.dumps({"en": s, "de": t}) + "\n" for s, t in PAIRS),
    "hub": json.dumps([{"id": "a", "translation": {"en": s, "de": t}} for s, t in PAIRS]),
    "tmx": tmx(MEMORY),
    "tmx 1.1": gzip.compress(tmx(MEMORY).replace("xml:lang", "lang").encode()),
    "utf-16": tmx(MEMORY, encoding="UTF-16").encode("utf-16"),
    "declared": tmx(MEMORY, encoding="ISO-8859-13").encode("iso8859-13"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(read, form):
    assert read(FORMS[form]) == SIDES


def test_a_workbook_gives_them_too(read):
    book = openpyxl.Workbook()
    for row in [("en", "de"), *PAIRS]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    assert read(content.getvalue(), "pairs.xlsx") == SIDES


def test_empty_lines_and_sides_keep_their_places(read):
    assert read("one ||| eins\n\n ||| zwei\nsix |||\n") == (
        ["one", "", "", "six"],
        ["eins", "", "zwei", ""],
    )


def test_a_quotation_over_several_pairs_joins_none(read):
    rows = ['"It rains.\t"Es regnet.', 'We stay."\tWir bleiben."', '"Go\tGeh"']
    assert read("\n".join(rows)) == tuple([row.split("\t")[n] for row in rows] for n in (0, 1))


def test_sides_choose_among_columns_and_languages(read):
    table = "de\tfr\ten\nHund\tchien\tdog\n"
    memory = tmx([{"de-AT": "Hund", "fr": "chien", "en": "dog"}])
    for content in (table, memory):
        assert read(content, sides=("EN", "de")) == (["dog"], ["Hund"])
        for sides in (None, ("en", "nl")):
            with pytest.raises(InputError, match=r"fr.*--sides"):
                read(content, sides=sides)
    assert read(table, sides=(3, 2)) == (["dog"], ["chien"])
    with pytest.raises(InputError, match="zh-cn"):
        read(tmx([{"en": "a", "zh-CN": "b"}, {"en": "c", "zh-TW": "d"}]))
    assert read(tmx([{"en-GB": "lift", "en-US": "elevator"}], 'srclang="en-US"'))[1] == ["lift"]


def test_markup_is_no_text(read):
    marked = '<bpt i="1">&lt;a <sub>tip</sub>&gt;</bpt>A<ept i="1">&lt;/a&gt;</ept> <hi>big</hi>'
    units = [{"en": f"{marked}<ph>&lt;br/&gt;</ph>dog&#x1E;ran", "de": "ein\nHund"}]
    assert read(tmx(units, 'srclang="*all*"')) == (["A big dog ran"], ["ein Hund"])
    units = [{"en": "&lt;g0&gt;dog&lt;/g0&gt;", "de": "Hund"}, {"en": "cat"}]
    with pytest.warns(InputWarning, match="left out 1 unit"):
        assert read(tmx(units, 'creationtool="OmegaT"')) == (["dog"], ["Hund"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Just one side.\nAnd more of it.\n", "one column.*two files"),
        ("Well, no.\nYes, it is.\nSo, so, so.\nOh, my.\n", "line 3.*3 cells"),
        ("one ||| eins\ntwo ||| zwei\nsix ||| bar ||| sechs\n", "line 3.*3 cells"),
        ("one\tone\ntwo\ttwo\n", "the same text"),
        ("en\tde\n", "no sentence|no text"),
        ("\n", "no text"),
        (tmx(MEMORY)[:-20], "line 6.*not valid XML"),
        (tmx([]), "no translation units"),
        (tmx([{"en": "a&nbsp;b", "de": "c"}]), "line 4.*nbsp"),
        ('<?xml version="1.0"?><xliff/>', "Export it as TMX"),
        ('<?xml version="1.0"?><!DOCTYPE tmx [<!ENTITY a "b">]><tmx/>', "no entity"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.sampled_from([f for f in FORMS.values() if isinstance(f, str)]), st.data())
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, text, data):
    start = data.draw(st.integers(0, len(text)))
    added = data.draw(st.text('|\t\n",<>&{}:e1', max_size=4))
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_text(text[:start] + added + text[start + data.draw(st.integers(0, 40)) :], "utf-8")
    try:
        source, target = read_parallel(path)
    except InputError as error:
        assert error.path == path
    else:
        assert len(source) == len(target) > 0


def test_possible_links_count(tmp_path):
    (tmp_path / "links").write_text("0-0 1p2 3?1\n")
    assert read_links(tmp_path / "links") == [[(0, 0), (1, 2), (3, 1)]]
