import pytest

from skda.io import read_word_list


@pytest.mark.filterwarnings("ignore::skda.io.InputWarning")
@pytest.mark.parametrize(
    "content",
    [
        'Lima\n"Washington, D.C."\n',
        "Lima\nWashington, D.C.\n",
        'country,Name\nPE,Lima\nUS,"Washington, D.C."\n',
        "1;Lima\n2;Washington, D.C.\n",
        "term;type\nLima;LOC\nAna;PER\nWashington, D.C.;LOC\n",
    ],
)
def test_a_table_gives_its_names_alone(tmp_path, content):
    (tmp_path / "places.csv").write_text(content)
    assert read_word_list(tmp_path / "places.csv", "LOC") == ["Lima", "Washington, D.C."]
