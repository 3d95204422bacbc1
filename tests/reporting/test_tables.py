import html
import shutil
import statistics
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness import ROOT
from invented import STYLES, Given, run
from shallownets.common.words import number, with_spread
from shallownets.experiments.comparison.report import summary
from shallownets.experiments.suite import ExperimentInfo, ReportContext
from shallownets.experiments.supervised.report import by_size, overall
from shallownets.reporting.latex import latex_table
from shallownets.reporting.markdown import markdown_text, write_csv

VIEW = ReportContext(styles=STYLES, info={"data": ExperimentInfo(label="Data", task="classification")})


def test_a_table_averages_seeds_and_shows_what_diverged_or_stalled():
    outcomes = [(0.5, "converged"), (0.75, "stalled"), (0.1, "diverged"), (None, "diverged")]
    runs = [
        run(algorithm="usa", n_hidden=8, train_score=1, test_score=score, status=end)
        for score, end in outcomes
    ]
    table = by_size(VIEW, Given([*runs, run(n_hidden=8, train_score=1, test_score=0.9)])).without_repeats()
    spreads = [f"{measure}_{kind}" for measure in ("train", "test", "seconds") for kind in ("mean", "sd")]
    work = [
        f"{name}_{of}" for name in ("cpu_seconds", "solves", "gradients", "units") for of in ("mean", "sd")
    ]
    assert list(table.plain) == [
        "dataset",
        "algorithm",
        "n_hidden",
        "runs",
        *spreads,
        "diverged",
        "stalled",
        *work,
    ]
    assert table.plain.loc[0, ["runs", "diverged", "stalled"]].tolist() == [3, 2, 1]
    assert table.plain.loc[0, "test_sd"] == pytest.approx(statistics.stdev([0.5, 0.75, 0.1]))
    caption, _, header, _, usa, cg = table.markdown().splitlines()
    assert "| 45.00 ± 32.79 |" in usa
    assert "3 (2 diverged, 1 stalled)" in usa
    assert "| **90.00** |" in cg
    assert "Units" not in header
    assert "Units: 8." in caption


@pytest.mark.parametrize(
    ("mean", "spread", "text"),
    [
        (0.029, 6.8e-4, "0.0290 ± 0.0007"),
        (4.84e-7, 2.6e-8, "(4.84 ± 0.26) × 10⁻⁷"),
        (-1234.5, 56.7, "−1234 ± 57"),
        (0, 0, "0.00 ± 0.00"),
        (2e7, np.nan, "2.00 × 10⁷"),
    ],
)
def test_a_mean_and_its_spread_share_one_notation(mean, spread, text):
    assert with_spread(mean, spread) == text


def test_numbers_in_prose():
    assert [number(value, 2) for value in (0.996, 3032, 1.3e-7, 0, np.inf)] == [
        "1.0",
        "3032",
        "1.3 × 10⁻⁷",
        "0",
        "–",
    ]


@settings(derandomize=True, deadline=None)
@given(st.text("ab_*<>&|$\\`[]()#%=~:/!", min_size=1))
def test_any_text_stays_text_in_markdown(text):
    rendered = MarkdownIt().render(f"x {markdown_text(text)} x").strip()
    assert rendered.count("<") == 2
    assert html.unescape(rendered) == f"<p>x {text} x</p>"


def test_a_formula_stays_text_in_a_spreadsheet_and_a_negative_number_a_number(tmp_path):
    write_csv(tmp_path / "table.csv", pd.DataFrame({"label": ["=1+1", "a=b"], "value": [-1.5, 2]}))
    assert (tmp_path / "table.csv").read_text() == "label,value\n'=1+1,-1.5\na=b,2.0\n"


AWKWARD = [
    "α-Ωmega ς ά",
    "Größe café Łódź",
    "糖尿病 данные 😀",
    '[a]*_b%$#&{}~^\\<|>"',
    "W" * 60,
    "a very long name " * 5,
]


def awkward_tables():
    rng = np.random.default_rng(0)
    info = {f"t{i}": ExperimentInfo(label=AWKWARD[i % 6] + str(i)) for i in range(20)}
    runs = [
        run(
            experiment=name,
            algorithm=method,
            n_hidden=size,
            seed=seed,
            metric="rmse",
            status=status,
            **scores,
        )
        for place, name in enumerate(info)
        for method in [*AWKWARD, "elm", "usa", "cg"]
        for size in (16, 1024)
        for seed, status in enumerate(["converged", "stalled", "diverged"][: 2 + (method == "usa")])
        for scores in [
            dict.fromkeys(["train_score", "test_score", "seconds"], 10.0 ** (place - 11) * rng.lognormal())
        ]
    ]
    tables = [make(ReportContext(styles=STYLES, info=info), Given(runs)) for make in (summary, by_size)]
    tables += [
        overall(
            ReportContext(styles=STYLES, info={name: info[name]}),
            Given([r for r in runs if r.experiment == name]),
        )
        for name in info
    ]
    return [latex_table(table.without_repeats(), f"a_{place}") for place, table in enumerate(tables)]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and booktabs")
def test_the_latex_tables_compile_within_an_article_s_margins(tmp_path):
    tables = [path.read_text() for path in sorted(ROOT.glob("reports/*/tables/*.tex"))] + awkward_tables()
    assert all(r"\label{tab:" in table for table in tables)
    assert all(r"\textbf" in table for table in tables if r"\label{tab:pisigma}" not in table)
    body = "\\clearpage\n".join(tables).replace("\\end{table}", "\\end{table}\\clearpage")
    preamble = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
    (tmp_path / "paper.tex").write_text(f"{preamble}{body}\\end{{document}}\n", encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False
    )
    assert result.returncode == 0, result.stdout[-2000:]
    assert [line for line in result.stdout.splitlines() if "Overfull" in line or "too large" in line] == []
