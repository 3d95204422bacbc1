"""Each name in the API reference has a complete docstring, whose examples run."""

import dataclasses
import doctest
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import shallownets

ROOT = Path(__file__).parent.parent
NAMES = re.findall(r"^ +~?(shallownets\.[\w.]+)$", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.M)
# numpydoc's codes for a docstring, summary, parameter or result that is missing, unknown or not described.
INCOMPLETE = {"GL06", "GL08", "SS01", "PR01", "PR02", "PR03", "PR04", "PR07", "RT01", "RT03"}


def gaps(name, ignored=frozenset()):
    return [f"{name}: {text}" for code, text in validate(name)["errors"] if code in INCOMPLETE - ignored]


def is_result(public):
    """Whether it is a class that users are handed, and never call."""
    return inspect.isclass(public) and not hasattr(public, "fit")


def test_the_reference_lists_all_that_the_package_exports():
    exported = {f"shallownets.{name}" for name in shallownets._MODULES}
    assert exported < set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_the_docstring_is_complete(name):
    public = resolve_name(name)
    assert gaps(name, {"PR01"} if is_result(public) else set()) == []
    for method, function in inspect.getmembers(public, inspect.isfunction):
        if not method.startswith("_") and function.__module__.startswith("shallownets"):
            assert gaps(f"{name}.{method}") == []
    attributes = NumpyDocString(inspect.getdoc(public))["Attributes"]
    assert all(each.type and each.desc for each in attributes)
    if dataclasses.is_dataclass(public):
        assert [each.name for each in attributes] == [field.name for field in dataclasses.fields(public)]


@pytest.mark.parametrize("name", [name for name in NAMES if not is_result(resolve_name(name))])
def test_the_examples_run_and_each_fitted_attribute_is_listed(name, tmp_path, monkeypatch):
    finished = {"reports/paper": "reports/reference", "results/paper": "tests/runs/format2/results/tiny"}
    for link, target in finished.items():
        (tmp_path / link).parent.mkdir()
        (tmp_path / link).symlink_to(ROOT / target)
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(public := resolve_name(name))
    examples = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples, clear_globs=False)
    assert attempted > failed == 0
    if inspect.isclass(public):
        fitted = {each for each in dir(examples.globs["model"]) if re.fullmatch(r"[a-z]\w*_", each)}
        assert {each.name for each in NumpyDocString(text)["Attributes"]} == fitted | {"feature_names_in_"}
