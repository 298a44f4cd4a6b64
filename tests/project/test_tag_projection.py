import numpy as np
import pytest

from skda.corpus import convert_tags
from skda.project import LinkError, Links, project_tags


def project(tags, links, n_target, **options):
    tags = [None if tag == "?" else tag for tag in tags.split()]
    pair = (["s"] * len(tags), ["t"] * n_target)
    return " ".join(tag or "?" for tag in project_tags([pair], [tags], [links], **options)[0])


@pytest.mark.parametrize(
    ("tags", "links", "expected"),
    [
        ("DET ADJ NOUN", "0-0 1-2 2-1", "DET NOUN ADJ ?"),
        ("DET ADJ NOUN", "0-0 0-1 1-2 2-2", "DET DET ?"),
        ("DET ? NOUN", "0-0 1-1", "DET ? ?"),
        ("O O", "0-1", "? O"),
        ("B-A I-A O", "0-2 1-0 2-3", "B-A I-A I-A O"),
        ("S-A B-B E-B", "0-2 1-1 2-0", "B-B E-B S-A"),
        ("B-A B-A", "0-1 1-0", "B-A B-A"),
        ("B-A I-A O", "0-0 1-2 2-1", "? O ?"),
        ("B-A I-A B-B I-B", "0-0 1-2 2-1 3-3", "? ? ? ?"),
        ("B-A I-A", "0-0 1-6", "? ? ? ? ? ? ?"),
        ("B-A I-A", "0-0 1-0", "B-A ?"),
        ("B-A O", "", "? ?"),
    ],
)
def test_projection(tags, links, expected):
    assert project(tags, links, len(expected.split())) == expected


def test_token_projection_gives_valid_pieces():
    assert project("B-A I-A O", "1-0 2-1 0-2", 4, whole_spans=False) == "B-A O B-A ?"


@pytest.mark.parametrize("scheme", ["IO", "IOB1", "IOB2", "BIOES"])
@pytest.mark.parametrize("whole_spans", [True, False])
def test_identity_links_copy_the_tags(scheme, whole_spans):
    rng = np.random.default_rng(0)
    names = ["O", "O", "B-A", "I-A", "B-B", "I-B"]
    tags = convert_tags([list(rng.choice(names, rng.integers(8))) for _ in range(200)], scheme)
    pairs = [(["s"] * len(row), ["t"] * len(row)) for row in tags]
    links = [[(i, i) for i in range(len(row))] for row in tags]
    assert list(project_tags(pairs, tags, links, whole_spans=whole_spans)) == list(tags)


def test_empty_and_unlabelled_pairs_keep_their_rows():
    pairs = [([], ["a"]), (["a"], []), (["a"], ["b"]), (["a"], ["b"])]
    tags = project_tags(pairs, [[], ["X"], None, ["X"]], [[], [], [(0, 0)], {(0, 0)}])
    assert list(tags) == [[None], [], [None], ["X"]]


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (["1-1", "2-3"], "line 2.*2-3 is out of range for 2 source and 3 target.*1-based"),
        (["0-0", "2-1"], "line 2.*swapped"),
        (["0-0", "0-9"], "line 2.*same tokens"),
        ([[(0, -1)], []], "line 1.*out of range"),
        (["0-0", "0-x"], "line 2.*two whole numbers"),
        ([[(0, 0)], [(0.5, 1)]], "line 2.*two whole numbers"),
        ([(0, 0), (1, 1)], "line 1.*two whole numbers"),
    ],
)
def test_bad_links_name_the_line_and_the_cause(links, message):
    with pytest.raises(LinkError, match=message):
        project_tags([(["a", "b"], ["x", "y", "z"])] * 2, [["N", "V"]] * 2, links)


def test_unequal_lengths_are_refused():
    pairs = [(["a"], ["x"])] * 2
    with pytest.raises(ValueError, match="2 sentence pairs but 1 rows of links"):
        project_tags(pairs, [["N"]] * 2, ["0-0"])
    with pytest.raises(ValueError, match="Sentence 1 has 1 tokens but 2 tags"):
        project_tags(pairs, [["N"], ["N", "V"]], ["0-0"] * 2)


def test_links_index_like_lists():
    rows = [[(0, 1), (2, 0)], [], [(1, 1)]]
    links = Links.from_lists(rows)
    assert list(links) == rows and links[0] == rows[0] and list(links[[2, 1]]) == [rows[2], []]


def test_possible_links_carry_tags_too():
    assert project_tags([(["a", "b"], ["c", "d"])], [["X", "Y"]], ["0p1 1?0"])[0] == ["Y", "X"]
