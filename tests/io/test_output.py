import os
import signal
import subprocess
import sys

import openpyxl
import pytest

from skda.io import InputError, read_links, read_parallel
from skda.io.tables.writer import write_table
from skda.io.text.output import check_output_name, check_outputs, write_text

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and links")


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out").write_text("earlier")
    return tmp_path / "out"


def write_in_a_process(path, during):
    code = (
        "import os, resource, signal, sys; from skda.io import write_text\n"
        f"with write_text(sys.argv[1]) as f: f.write('new'); f.flush(); {during}"
    )
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)


def test_ctrl_c_leaves_the_earlier_file_and_nothing_else(earlier):
    with pytest.raises(KeyboardInterrupt), write_text(earlier) as file:
        file.write("new" * 10_000)
        raise KeyboardInterrupt
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


@posix_only
def test_a_kill_leaves_the_earlier_file(earlier):
    result = write_in_a_process(earlier, "os.kill(os.getpid(), signal.SIGKILL)")
    assert result.returncode == -signal.SIGKILL
    assert earlier.read_text() == "earlier"


@posix_only
def test_running_out_of_room_leaves_the_earlier_file_and_names_it(earlier):
    full = "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); f.write('x' * 1000)"
    assert f"File too large: '{earlier}'" in write_in_a_process(earlier, full).stderr
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


@posix_only
def test_a_link_and_a_private_files_mode_are_kept(earlier):
    earlier.chmod(0o600)
    (link := earlier.with_name("link")).symlink_to(earlier)
    with write_text(link) as file:
        file.write("new")
    assert link.is_symlink()
    assert (earlier.read_text(), earlier.stat().st_mode & 0o777) == ("new", 0o600)


@posix_only
def test_an_output_that_is_an_input_is_refused_by_any_name(earlier):
    folder = earlier.parent
    (folder / "soft").symlink_to(earlier)
    (folder / "hard").hardlink_to(earlier)
    for given in (earlier, f"{folder}/./out", folder / "soft", folder / "hard", folder):
        with pytest.raises(InputError, match="already reads or writes"):
            check_outputs([earlier], [given])
    with pytest.raises(InputError, match="already reads or writes"):
        check_outputs([folder / "new", folder / "new"], [])
    with pytest.raises(InputError, match="folder is missing"):
        check_outputs([folder / "no" / "new"], [])


def test_text_in_a_workbook_is_no_formula(tmp_path):
    write_table(tmp_path / "t.xlsx", "xlsx", ["=name"], [["=1+1"], ["#N/A"], ["a\x01b"], [2]])
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows]
    assert [cell.data_type for cell in cells] == list("ssssn")
    assert cells[1].value == "=1+1"


def test_parallel_files_keep_empty_pairs_and_must_match(tmp_path):
    for name, text in {"a": "x\n\ny\n", "b": "p\nq\nr\n\n\n", "c": "p\nq\n"}.items():
        (tmp_path / name).write_text(text)
    assert read_parallel(tmp_path / "a", tmp_path / "b") == (["x", "", "y"], ["p", "q", "r"])
    with pytest.raises(InputError, match=r"c, line 3: it has 2 lines but .*a has 3"):
        read_parallel(tmp_path / "a", tmp_path / "c")
    with pytest.raises(InputError, match="line 1: 'p' is no link"):
        read_links(tmp_path / "c")


@pytest.mark.parametrize(
    "name", ["out.xls", "out.feather", "out.csv.bz2", "out.XML.gz", "out.json"]
)
def test_a_name_that_promises_another_format_is_refused(name):
    with pytest.raises(InputError, match=r"cannot write this as .*\(\.csv\)"):
        check_output_name(name, ["csv"])
    check_output_name(f"{name}.csv.gz", ["csv"])
