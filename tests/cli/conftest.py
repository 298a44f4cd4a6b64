import pytest
from click.testing import CliRunner

from skda.cli import main


@pytest.fixture(scope="session")
def run():
    """Run a command; unless another status is expected, it must succeed."""

    def invoke(*arguments, input=None, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return invoke


@pytest.fixture(scope="session")
def classifier(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "kitchen.skda"
    run("train", "classifier", "data/books.csv", "--unlabeled", "data/kitchen.txt", "-o", path)
    return path


@pytest.fixture(scope="session")
def tagger(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "chat.skda"
    run("train", "tagger", "data/news.conll", "--unlabeled", "data/chat.txt", "-o", path)
    return path


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write
