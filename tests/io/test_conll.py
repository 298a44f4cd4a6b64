import io

import openpyxl
import pytest

from skda.io import InputError, InputWarning, read_conll, read_labeled, read_texts, write_conll
from skda.io.annotations.conll_columns import looks_like_conll
from skda.io.text import limits
from skda.io.text.source import Source

CLEAN = ([["Ana", "won", ","], ["#", "1"]], [["B-PER", "O", "O"], ["O", "O"]])
TABS = "Ana\tB-PER\nwon\tO\n,\tO\n\n#\tO\n1\tO\n"
CONLLU = """\
# sent_id = 1
# a remark
1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\tIN\t_\t3\tcase\t_\t_
2\tel\tel\tDET\tDT\t_\t3\tdet\t_\t_
2.1\tfue\t_\tAUX\t_\t_\t_\t_\t_\t_
3\t10 000\t_\tNUM\t_\t_\t0\troot\t_\t_
4\t#\t#\tSYM\t$\t_\t3\tdep\t_\t_
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="f"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        TABS,
        TABS.replace("\t", "   ").strip(),
        TABS.replace("\n", " \r\n"),
        TABS.replace("\n", "\t\n"),
        TABS.replace("won\t", "won\t\t").replace("1\t", "1 "),
        TABS.replace("\n\n", "\n\t\n \n\n"),
        "-DOCSTART- O\n\n" + TABS.replace("\n\n", "\n-DOCSTART-\tO\n"),
        "My corpus\n\n Token\tTAG\n" + TABS,
        "token\tclean\n\n" + TABS,
        "# text = Ana won,\n" + TABS,
        TABS.replace("\t", "\tX\tI-NP\t"),
        TABS.replace("\t", ";").replace("\n\n", "\n;\n"),
        TABS.replace(",", '","').replace("\t", ","),
        "B-PER Ana\nO won\nO ,\n\nO #\nO 1\n",
        'Sentence #,Word,Tag\nS1,Ana,B-PER\n,won,O\n,",",O\nS2,#,O\n,1,O\n',
        "sentence_id\twords\tlabels\n0\tAna\tB-PER\n0\twon\tO\n0\t,\tO\n1\t#\tO\n1\t1\tO\n",
        "# id = 1\n1\tAna\tB-PER\t-\n2\twon\tO\t-\n3\t,\tO\t-\n\n1\t#\tO\t-\n2\t1\tO\t-\n",
    ],
)
def test_every_form_gives_the_clean_result(file, text):
    assert read_conll(file(text)) == CLEAN


def test_a_workbook(tmp_path):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for line in TABS.splitlines():
        book.active.append([1 if cell == "1" else cell for cell in line.split()])
    book.save(content)
    (tmp_path / "f.xlsx").write_bytes(content.getvalue())
    assert read_conll(tmp_path / "f.xlsx") == CLEAN


def test_one_of_several_sheets_is_read_only_if_it_is_evident_or_named(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "f.xlsx"
    book.active.append(["Bo", "B-PER"])
    book.create_sheet("Test").append(["Ana", "B-PER"])
    book.save(path)
    with pytest.raises(InputError, match="--sheet: 'Sheet', 'Test'"):
        read_conll(path)
    assert read_conll(path, sheet="test")[0] == [["Ana"]]
    book.create_sheet("Data").append(["token", "tag"])
    book["Data"].append(["Cy", "B-PER"])
    book.save(path)
    assert read_conll(path)[0] == [["Cy"]]


def test_conllu_skips_comments_ranges_and_empty_nodes(file):
    words = [["de", "el", "10 000", "#"]]
    assert read_conll(file(CONLLU)) == (words, [["ADP", "DET", "NUM", "SYM"]])
    for column in ("XPOS", 5, -6):
        assert read_conll(file(CONLLU), column) == (words, [["IN", "DT", None, "$"]])


def test_tokens_that_look_like_something_else(file):
    tokens = ["word", "\xa0", "New York", "#tag", "NA", '"', "_", "1"]
    assert read_conll(file("".join(f"{token}\tNN\n" for token in tokens)))[0] == [tokens]
    assert read_conll(file("# # B-NP\n200 CD I-NP\n"), 2) == ([["#", "200"]], [["#", "CD"]])


def test_an_underscore_or_an_empty_cell_is_an_unknown_tag(file):
    assert read_conll(file("a\t_\nb\t\nc\tX\n"))[1] == [[None, None, "X"]]


def test_tags_get_one_spelling(file):
    with pytest.warns(InputWarning):
        assert read_conll(file("a B-PER\nb I-PER\nc o\nd b-per\n"))[1] == [
            ["B-PER", "I-PER", "O", "B-PER"]
        ]
    assert read_conll(file("a n\nb N\nc N\n"))[1] == [["n", "N", "N"]]


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("\n\n", None, "no sentences"),
        ("a\nb\n", None, "no tags"),
        ("a X\nb X\n\nc\nd X\n", None, "line 4: expected 2 columns"),
        ("a X\nNew York X\nd X\n", None, "line 2: expected 2 columns"),
        (TABS, 1, "counted from 1, with the tokens in column 1"),
        ("A fine book\ta\nNot for me\tb\n", None, "as for a classifier"),
        (TABS, 0, "counted from 1"),
        (CONLLU, "ner", "upos, xpos"),
        ("".join(f"a t{n}\n" for n in range(2001)), None, "2,000 distinct labels"),
        ("a X\n" * 3001, None, "line 1: .*3,000 tokens"),
        ("a b c d\na b\na b c d e\nd c b a\na\n", None, "a sentence a line"),
        ("7\tAna\tB-PER\n7\twon\tO\n" * 20, None, "numbers, not tokens"),
    ],
    ids=range(12),
)
def test_faults_are_named(file, monkeypatch, text, column, message):
    monkeypatch.setattr(limits, "SENTENCE_TOKENS", 3000)
    with pytest.raises(InputError, match=message):
        read_conll(file(text), column)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TABS, True),
        (CONLLU, True),
        ("sentence_id,word\n0,Ana\n0,won\n", True),
        ("sentence_id,text,tokens\n0,Ana won,2\n", False),
        ("Ana B-PER\nwon O\n", True),
        ("Ana\nwon\n.\n\nShe\nleft\n", True),
        ("Ana won\nShe left\n", False),
        ("Ana won .\nShe left .\n", False),
        ("Blood type O", False),
        ("1 of the 9 men that we met was ill", False),
        ("Ana won the race.\nShe left.\n\nThen it rained on us all.\n", False),
        ("Ana won the race\nShe left at noon\n\nThen it rained hard\n", False),
        ("他昨天去了北京参加会议。\n她在上海的一家银行工作。\n\n今天的天气非常好啊。\n", False),
        ("1\tAna won\ta\n2\tShe left\tb\n", False),
    ],
)
def test_columns_are_told_from_raw_text(file, text, expected):
    assert looks_like_conll(Source(file(text)), {"B-PER", "O", "."}) == expected


@pytest.mark.parametrize("tokens", [["a\tb", "c"], ["a\n", "c"], ["", "c"], ["a"], "ac"])
def test_tokens_that_could_not_be_read_back_are_not_written(tmp_path, tokens):
    with pytest.raises(ValueError, match="Sentence 1"):
        write_conll(tmp_path / "f", [["fine"], tokens], [["O"], ["O", "O"]])
    assert not list(tmp_path.iterdir())


def test_an_unlabelled_sentence_is_written_with_unknown_tags(tmp_path):
    write_conll(tmp_path / "f", [["a"], ["b", "c"]], [["X"], None])
    assert read_conll(tmp_path / "f")[1] == [["X"], [None, None]]


@pytest.mark.parametrize("read", [read_labeled, read_texts])
def test_tagged_sentences_are_not_taken_for_documents(read):
    with pytest.raises(InputError, match="as for a tagger"):
        read("data/news.conll")
