"""Every Python example in the README and the docs runs."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^(<!-- fragment -->\n)?```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(text):
    """Each block's code, padded so that a traceback gives the page's line numbers."""
    blocks = [block for block in BLOCK.finditer(text) if not block[1]]
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in blocks]


PAGES = {
    page.relative_to(ROOT).as_posix(): code
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (code := examples(page.read_text(encoding="utf-8")))
}


def test_examples_are_found_and_fragments_are_not():
    page = "<!-- fragment -->\n```python\nskipped\n```\n```sh\nls\n```\n```python\nkept\n```\n"
    assert examples(page) == ["\n" * 8 + "kept\n"]
    assert "docs/estimators.md" in PAGES


@pytest.mark.parametrize("page", PAGES)
def test_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code in PAGES[page]:
        exec(compile(code, ROOT / page, "exec"), namespace)
