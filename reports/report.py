# %% [markdown]
# # Two papers on shallow networks, checked
#
# **Paper A** is Liu Le and Fan Qinwei, “Online Gradient Algorithm for Pi-Sigma Neural Networks with
# Smooth Group Lasso Regularizer”, *Advances in Applied Mathematics* 11(3), 2022. **Paper B** is Sun Feng,
# Gong Xiaoling, Zhang Bingjie, Liu Yusong and Wang Yanjiang's generalised single-hidden-layer network
# based on conjugate gradients, in the *Journal of Zhengzhou University (Engineering Science)*. This report
# reruns their experiments over several seeds and tests what they claim.

# %%
from pathlib import Path

from IPython.display import HTML, display

from shallownets.study.config import PAPER_EXPERIMENTS
from shallownets.study.report import findings, method
from shallownets.study.report.folder import Folder, say, tabulated

# The notebook runs in the study's own folder, and reads nothing else.
study = Folder(Path.cwd())
paper_b = [name for name in study.experiments if name in PAPER_EXPERIMENTS and name != "pisigma"]
own = [name for name in study.experiments if name not in PAPER_EXPERIMENTS]

# %%
if len(own) < len(study.experiments):
    say(
        "## Verdicts",
        findings.tally(study.csv("claims")),
        "The papers leave parts of their set-up unstated, so a verdict speaks of our reading of them, and "
        "not of their authors' own runs. Under each claim is the comparison that speaks most against it, "
        "with its confidence interval.",
    )
    display(HTML(findings.ledger(study)))
    say("### How a verdict is reached", method.rules(study))

# %%
for name in own:
    say(f"## Your data: {name}", findings.table_account(study, name), findings.ranking(study, name))
    study.table(name)
    study.figure(name)

# %%
if "pisigma" in study.experiments:
    say(
        "## Paper A: Pi-Sigma networks",
        "A Pi-Sigma network multiplies the outputs of a few summing units. The paper trains one on G(x), a "
        "sample at a time, under three penalties.",
        findings.penalties(study),
    )
    study.table("pisigma")
    for number in range(1, 7):
        study.figure(f"fig{number}")

# %%
if paper_b:
    say(
        "## Paper B: ELM, USA and conjugate gradients",
        "All three methods solve the output weights by least squares. ELM leaves the hidden weights at "
        "their random start, USA moves them down the gradient with a fixed step, and CG along "
        "Fletcher–Reeves directions with a line search. For one seed they share the data and the start. "
        "The paper's own table values were not available to compare with.",
    )
for experiments, tables in [
    (["sinc"], ["table1", "table1_ridge0"]),
    (["diabetes"], ["table2"]),
    (["mnist", "digits"], ["table3"]),
]:
    say(*(findings.ranking(study, name) for name in experiments if name in paper_b))
    for table in tables:
        study.table(table)
study.figure("units")
study.figure("objective")

# %%
if study.has("sensitivity_verdicts.csv"):
    say("## Sensitivity", "Each reading below changes one setting and leaves the rest as they were.")
if study.has("figures/sensitivity_a.png"):
    say("### Paper A", findings.changed_verdicts(study, "A"))
    study.figure("sensitivity_a")
if study.has("figures/sensitivity_b.png"):
    say(
        "### Paper B",
        "Here B2 is judged at one ridge at a time, where its verdict above needs it at ridge 0 as well, and "
        "B5 at the smallest size alone.",
        findings.changed_verdicts(study, "B"),
        findings.conjugacy(study),
    )
    study.figure("sensitivity_b")

# %%
if len(own) < len(study.experiments):
    say(
        "## Departures from the papers",
        method.departures(study),
        "A ridge of 0 is paper B's pseudo-inverse. Its equation 19 has a misplaced bracket, and we use the "
        "corrected gradient. Paper A prints “coc” in its target function, which we read as the cosine, and "
        "shows a single run.",
        "### Choices that the papers leave open",
        method.choices(study),
    )

# %%
if study.has("tables/improved.md"):
    say(
        "## Beyond the papers: the estimators",
        "This is not part of the reproduction. `SLFNClassifier` and `SLFNRegressor` fit a network of the "
        "same shape, but choose their own scaling, activation, loss, penalty and solver, and their times "
        "include that choice. Mean test scores at the largest size:",
        findings.improvements(study),
    )
    study.table("improved")

# %%
if study.has("figures/pruning.png"):
    say(
        "## Beyond the papers: removing Pi-Sigma units",
        "This is not part of the reproduction. In paper A's network a unit at zero makes the whole product "
        "zero. The solver behind `PiSigmaRegressor` writes its factors so that one can drop out. It also has "
        "an intercept, takes Levenberg–Marquardt steps, searches over sizes for its start, and reweights and "
        "refits. So its error is not the penalty's doing alone, and the two methods share λ in form only. "
        "The paper's method gets the learning rate with the lowest training error.",
        findings.pruning(study),
    )
    study.figure("pruning")

# %%
say(
    "## Provenance",
    f"The study `{study.config['name']}` has {study.provenance['records']} run records, with "
    f"{study.provenance['training_seconds']:.0f} seconds of training in all, each job on one thread. "
    "Its settings are in `config.yaml` and its runs in `runs.csv`, beside this report.",
    "MNIST is by Yann LeCun, Corinna Cortes and Christopher Burges." if "mnist" in paper_b else "",
    tabulated(method.ran_on(study), "facts"),
)
