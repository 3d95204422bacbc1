"""Which edits to a user's files change a method's fingerprint."""

import pytest

from shallownets.jobs.code import code_of

MAIN = "def solver(x):\n    return {}\n\ndef other(x):\n    return 1\n"


def code(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return code_of([], picked="lab.py:solver", origin=folder)


def is_noticed(folder, files):
    """Whether it counts that each @ in the files turns from 1 to 2."""
    before, after = (
        code(folder / n, {name: text.replace("@@", n) for name, text in files.items()}) for n in "12"
    )
    return before.sources != after.sources


@pytest.mark.parametrize(
    "files",
    [
        {"lab.py": MAIN.format("@@")},
        {"lab.py": "A = @@\nB = A\n" + MAIN.format("B")},
        {"lab.py": "from aid import f as g\n" + MAIN.format("g()"), "aid.py": "def f(): return @@"},
        {"lab.py": "from aid import *\n" + MAIN.format("f()"), "aid.py": "def f(): return @@"},
        {"lab.py": "import aid\n" + MAIN.format("getattr(aid, x)"), "aid.py": "def f(): return @@"},
        {"lab.py": "def solver():\n    import aid\n    return aid.K", "aid.py": "K = @@"},
        {"lab.py": "import aid.deep\n" + MAIN.format("aid.deep.K"), "aid/deep.py": "K = @@"},
        {
            "lab.py": "from aid import f\n" + MAIN.format("f()"),
            "aid/__init__.py": "from .f import f",
            "aid/f.py": "from . import k\ndef f(): return k.K",
            "aid/k.py": "K = @@",
        },
        {
            "lab.py": "try:\n    from aid import K\nexcept ImportError:\n    K = 0\n" + MAIN.format("K"),
            "aid.py": "K = @@",
        },
        {"lab.py": "T = {}\nT['a'] = @@\n" + MAIN.format("T")},
        {"lab.py": "T = []\n@T.append\ndef f(): return @@\n" + MAIN.format("T[0]()")},
        {"lab.py": "def set_up():\n    global K\n    K = @@\n" + MAIN.format("K")},
        {"lab.py": "import patch\n" + MAIN.format("x"), "patch.py": "import math\nmath.pi = @@"},
        {"lab.py": "from math import log@@ as f\n" + MAIN.format("f(x)")},
        {"lab.py": "from aid import solver", "aid.py": "class solver:\n    k = @@"},
        {"lab.py": "from aid import f\n" + MAIN.format("f"), "aid.py": "from math import log@@ as f"},
        {"lab.py": "def solver(:\n @@"},
    ],
)
def test_an_edit_that_can_change_a_result_is_noticed(tmp_path, files):
    assert is_noticed(tmp_path, files)


@pytest.mark.parametrize(
    "files",
    [
        {"lab.py": MAIN.format("x").replace("return 1", "return @@")},
        {"lab.py": 'def solver(x: "int@@"):\n    "Doc @@"\n    print(@@)  # @@\n    raise ValueError("@@")'},
        {"lab.py": "import aid\n" + MAIN.format("aid.f()"), "aid.py": "def f(): pass\ndef g(): return @@"},
        {"lab.py": MAIN.format("x") + "if __name__ == '__main__':\n    other(@@)"},
    ],
)
def test_an_edit_that_cannot_is_not(tmp_path, files):
    assert not is_noticed(tmp_path, files)


def test_the_versions_of_the_packages_that_a_method_uses_count(tmp_path):
    found = code(tmp_path, {"lab.py": "import math, yaml, tqdm\n" + MAIN.format("yaml.dump(math.pi)")})
    assert found.libraries == {"yaml": __import__("yaml").__version__}
