"""The report's statements about results. Each is computed, so that it holds under any config."""

import html
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from shallownets.study.markup import markdown_text
from shallownets.study.names import listed, title
from shallownets.study.records import BASELINE
from shallownets.study.report.folder import Folder
from shallownets.study.runs import where
from shallownets.study.tables import number


def _score(value: float, metric: str) -> str:
    return f"{100 * value:.2f}%" if metric == "accuracy" else number(value)


def tally(claims: pd.DataFrame) -> str:
    groups = [
        (verdict, where(claims, verdict=verdict)["id"])
        for verdict in ("supported", "refuted", "inconclusive", "not tested")
    ]
    counts = [
        f"{len(ids)} {'is' if len(ids) == 1 else 'are'} **{verdict}** ({listed(ids)})"
        for verdict, ids in groups
        if len(ids)
    ]
    return f"Of the {len(claims)} claims, {listed(counts)}."


def ledger(folder: Folder) -> str:
    """One card a claim, which opens on its test and every comparison."""
    comparisons, alpha, cards = folder.csv("claim_comparisons"), folder.config["claims"]["alpha"], []
    for claim in folder.csv("claims").itertuples():
        evidence = html.escape(claim.evidence)
        if isinstance(claim.other_data, str):
            evidence += f" On that data the verdict would be “{claim.other_data}”."
        items = "".join(
            f"<li>{html.escape(each.summary)}. "
            f"<i>{'Met' if each.p < alpha else 'Not met' if each.contradicts else 'Open'}.</i></li>"
            for each in where(comparisons, id=claim.id).itertuples()
        )
        counted = f": {claim.comparisons_met:.0f} of {claim.comparisons:.0f} comparisons met" if items else ""
        p_value = f" Adjusted p for support: {claim.p_holm:.2g}." if items else ""
        cards.append(
            '<div class="claim"><p>'
            f'<span class="verdict {claim.verdict.replace(" ", "-")}">{claim.verdict}</span> '
            f"<b>{claim.id}. {claim.claim}.</b></p><p>{evidence}</p><details><summary>The "
            f"test{counted}</summary><p>{claim.source}. "
            f"{claim.test}{p_value}</p><ul>{items}</ul></details></div>"
        )
    return "".join(cards)


def penalties(folder: Folder) -> str:
    runs = where(folder.csv("runs"), experiment="pisigma")
    tolerance = folder.experiments["pisigma"]["tol"]
    text = (
        f"The median run ends at E = {number(runs['loss'].median())}. The tolerance of "
        f"{number(tolerance, 1)} is reached in {(runs['status'] == 'converged').sum()} of {len(runs)} runs."
    )
    errors = runs.pivot(index="seed", columns="penalty", values="test_score").dropna()
    if errors.shape[1] < 2 or errors.empty:
        return text
    spread, best = errors.max(axis=1) / errors.min(axis=1) - 1, errors.idxmin(axis=1).value_counts()
    return (
        f"{text} From the same start, the penalties' test errors differ by "
        f"{number(100 * spread.median(), 2)}% in the median seed, and by {number(100 * spread.max(), 2)}% at "
        f"most. Of {len(errors)} seeds, the lowest comes from "
        f"{listed(f'{title(penalty)} in {count}' for penalty, count in best.items())}."
    )


def ranking(folder: Folder, experiment: str) -> str:
    """The methods' mean test scores at an experiment's largest size."""
    settings = folder.experiments[experiment]
    size = max(settings["n_hidden"])
    runs = where(folder.csv("runs").astype({"experiment": str}), experiment=experiment, n_hidden=[0, size])
    metric = runs["metric"].iloc[0]
    means = runs.groupby("algorithm")["test_score"].mean().sort_values(ascending=metric == "rmse")
    scores = listed(f"{title(algorithm)} {_score(mean, metric)}" for algorithm, mean in means.items())
    diverged = (runs["status"] == "diverged").sum()
    return (
        f"On {settings['label']} with {size} units, the mean test {'RMSE' if metric == 'rmse' else metric}, "
        f"best first, is: {scores}."
        + (f" The step was too large in {diverged} of these runs, which diverged." if diverged else "")
    )


def changed_verdicts(folder: Folder, paper: str) -> str:
    verdicts = folder.csv("sensitivity_verdicts")
    verdicts = verdicts[verdicts["id"].str.startswith(paper)]
    claims = defaultdict(list)
    for (claim, dataset), rows in verdicts.groupby(["id", "dataset"], sort=False):
        outcome = rows["other_data"].fillna(rows["verdict"])
        usual = outcome[rows["variation"] == BASELINE].iloc[0]
        others = [
            f"{verdict} with {listed(f'`{name}`' for name in rows['variation'][outcome == verdict])}"
            for verdict in outcome.unique()
            if verdict != usual
        ]
        rest = "".join(f"; {other}" for other in others)
        place = f" on {dataset}" if rows["other_data"].notna().any() else ""
        claims[f"{place}: {usual} in {(outcome == usual).sum()} of {len(rows)} readings{rest}"].append(claim)
    return "\n".join(f"- **{listed(ids)}**{finding}." for finding, ids in claims.items())


def conjugacy(folder: Folder) -> str:
    """What the line search gives, apart from what conjugate directions give."""
    runs, lines = where(folder.csv("sensitivity_runs"), variation=BASELINE), []
    for (dataset, size, metric), group in runs.groupby(["dataset", "n_hidden", "metric"], sort=False):
        means = group.groupby("algorithm")["test_score"].mean()
        if {"usa", "sd", "cg"} <= set(means.index):
            usa, sd, cg = (_score(means[name], metric) for name in ("usa", "sd", "cg"))
            lines.append(
                f"- {dataset}, {size} units: {usa} with a fixed step, {sd} with a line search, {cg} with "
                "conjugate directions too."
            )
    lead = "Steepest descent separates the line search from the conjugate directions. Mean test scores:"
    return "\n".join([lead, "", *lines]) if lines else ""


def _improvements(folder: Folder) -> Iterator[str]:
    protocol, improved = folder.csv("runs"), folder.csv("improved_runs")
    for (dataset, metric), runs in improved.groupby(["dataset", "metric"], sort=False):
        size = runs["n_hidden"].max()
        ran = pd.concat(
            [where(runs, n_hidden=size), where(protocol, dataset=dataset, n_hidden=size, algorithm="cg")]
        )
        means = ran.groupby("algorithm", sort=False)[["test_score", "seconds"]].mean()
        results = [
            f"{title(name)} {_score(row['test_score'], metric)} in {number(row['seconds'], 2)} s"
            for name, row in means.iterrows()
        ]
        solvers = listed(map(title, where(runs, n_hidden=size)["solver"].unique()))
        yield f"- {dataset}, {size} units: {'; '.join(results)}. The estimator used {solvers}."


def improvements(folder: Folder) -> str:
    return "\n".join(_improvements(folder))


def pruning(folder: Folder) -> str:
    lines = []
    for dataset, runs in folder.csv("pruning_runs").groupby("dataset", sort=False):
        online, chosen = where(runs, algorithm="online"), where(runs, chosen=True)
        partial = online["units_left"].between(1, online["units_left"].max() - 1)
        lines.append(
            f"- {dataset}: by itself the pruning solver keeps {chosen['units_left'].median():g} units, with "
            f"test RMSE {number(chosen['test_score'].median(), 2)} (medians). The paper's method has "
            f"{number(online.groupby('lam')['test_score'].median().min(), 2)} at its best λ, and leaves some "
            f"units but not all in {partial.sum()} of {len(online)} runs."
        )
    return "\n".join(lines)


def table_account(folder: Folder, experiment: str) -> str:
    """What was found in a user's CSV, and what was done about it."""
    about = folder.provenance["tables"].get(experiment)
    if not about:
        return ""

    def counted(counts: dict[str, int]) -> str:
        return listed(f"{markdown_text(name)} ({count})" for name, count in counts.items())

    lines = [
        f"{about['rows']} rows with {about['features']} features predict {markdown_text(about['target'])}.",
        f"Rows left out because they have no target: {about['rows_without_target']}.",
        f"Missing cells: {counted(about['missing_cells'])}. A missing number takes the training rows' "
        "median.",
        f"One-hot encoded, with the number of categories: {counted(about['one_hot'])}.",
        *([f"Rows in each class: {counted(about['classes'])}."] if about["classes"] else []),
    ]
    return "\n".join(f"- {line}" for line in lines)
