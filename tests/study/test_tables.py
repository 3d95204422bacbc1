import html
import statistics

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html_mistune

from shallownets.errors import InputError
from shallownets.study import records
from shallownets.study.markup import markdown_text, write_csv
from shallownets.study.runs import as_frame
from shallownets.study.tables import make_table


def test_a_table_averages_seeds_and_shows_what_diverged():
    run = {
        "label": "Data",
        "algorithm": "usa",
        "n_hidden": 8,
        "metric": "accuracy",
        "train_score": 1,
        "seconds": 2,
    }
    outcomes = [(0.5, "converged"), (0.75, "converged"), (0.1, "diverged"), (None, "diverged")]
    plain, readable = make_table(
        "table2", as_frame([run | {"test_score": s, "status": e} for s, e in outcomes])
    )
    spreads = [f"{measure}_{kind}" for measure in ("train", "test", "seconds") for kind in ("mean", "sd")]
    assert list(plain) == ["dataset", "algorithm", "n_hidden", "runs", *spreads, "diverged"]
    assert plain.loc[0, ["runs", "diverged"]].tolist() == [3, 2]
    assert plain.loc[0, "test_sd"] == pytest.approx(statistics.stdev([0.5, 0.75, 0.1]))
    assert readable.loc[0, ["Test accuracy (%)", "Runs"]].tolist() == ["45.00 ± 32.79", "3 (2 diverged)"]


@settings(derandomize=True, deadline=None)
@given(st.text("ab_*<>&|$\\`[]()#%=~:/!", min_size=1))
def test_any_text_stays_text_in_markdown(text):
    rendered = markdown2html_mistune(f"x {markdown_text(text)} x").strip()
    assert rendered.count("<") == 2
    assert html.unescape(rendered) == f"<p>x {text} x</p>"


def test_a_formula_stays_text_in_a_spreadsheet_and_a_negative_number_a_number(tmp_path):
    write_csv(tmp_path / "table.csv", pd.DataFrame({"label": ["=1+1", "a=b"], "value": [-1.5, 2]}))
    assert (tmp_path / "table.csv").read_text() == "label,value\n'=1+1,-1.5\na=b,2.0\n"


def test_a_record_reads_back_and_any_changed_byte_is_noticed(tmp_path):
    path = tmp_path / "record.json"
    records.write(path, {"runs": [{"loss": [0.1, float("inf")], "label": "rosé"}]})
    assert records.read(path) == {"format": 1, "runs": [{"loss": [0.1, None], "label": "rosé"}]}
    whole = path.read_bytes()
    for i in range(len(whole)):
        path.write_bytes(whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :])
        with pytest.raises(InputError, match="damaged"):
            records.read(path)
