import os
import shutil
import subprocess
import sys
from pathlib import Path

import skda


def test_an_install_that_can_cache_nowhere_still_predicts(classifier, tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(Path(skda.__file__).parent, tmp_path / "skda", ignore=ignore)
    # A file where a folder should be stops every user from writing, root too.
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    environment = os.environ | dict.fromkeys(
        ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(home)
    )
    command = [sys.executable, "-m", "skda", "predict", classifier, "-"]
    printed = subprocess.check_output(command, input=b"I love it.", cwd=tmp_path, env=environment)
    assert printed == b"positive\n"


def test_predicting_needs_none_of_what_the_manual_says_to_uninstall(classifier, tagger):
    code = f"""
import sys
sys.modules.update(dict.fromkeys(["sklearn_crfsuite", "pycrfsuite", "pooch"]))
from skda.cli import main
for model in {[str(classifier), str(tagger)]}:
    main(["predict", model, "data/chat.txt"], standalone_mode=False)
"""
    assert b"B-PER" in subprocess.check_output([sys.executable, "-c", code])


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from skda.cli import main; main(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'sklearn', 'numba', 'openpyxl', 'chardet'} & set(sys.modules)"
    )
    assert b"predict" in subprocess.check_output([sys.executable, "-c", code])
