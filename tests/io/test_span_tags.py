import pytest

import skda
from skda.io import InputError, InputWarning, read_conll


def read(tmp_path, tags):
    (tmp_path / "f.conll").write_text("".join(f"w{n}\t{tag}\n" for n, tag in enumerate(tags)))
    return read_conll(tmp_path / "f.conll")


@pytest.mark.parametrize("tags", ["B_PER I_PER O", "PER-B PER_I O", "b_PER I-PER o"])
def test_other_spellings_of_span_tags(tmp_path, tags):
    with pytest.warns(InputWarning):
        assert read(tmp_path, tags.split())[1] == [["B-PER", "I-PER", "O"]]


@pytest.mark.parametrize("stray", ["Gene", "0", "B-", "BGene"])
def test_a_plain_tag_among_span_tags_is_named_by_its_line(tmp_path, stray):
    with pytest.raises(InputError, match="line 3: the tag"):
        read(tmp_path, ["B-Gene", "O", stray, "B-Gene"])


def test_entities_with_no_outside_tag_are_refused(tmp_path):
    with pytest.raises(ValueError, match="No token is tagged O"):
        skda.make_tagger().fit(*read(tmp_path, ["B-DRUG", "_", "_", "B-DRUG"]))
