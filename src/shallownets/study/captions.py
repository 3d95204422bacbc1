"""Captions, as plain text that follows the config. The report and `snakemake --report` share them."""

from shallownets.study.config import Config
from shallownets.study.names import listed, title

FITS = {"fig2": "l2", "fig3": "l12", "fig4": "group_lasso"}
_TABLE_EXPERIMENTS = {
    "table1": ["sinc"],
    "table1_ridge0": ["sinc"],
    "table2": ["diabetes"],
    "table3": ["mnist", "digits"],
}


def _seeds(config: Config) -> str:
    return f"{config['seeds']} seed{'s' * (config['seeds'] > 1)}"


def _interval(config: Config) -> str:
    return f"{100 * (1 - config['claims']['alpha']):g}% confidence interval"


def of_claims(config: Config) -> str:
    return (
        f"The papers' claims, judged over {_seeds(config)}. The evidence is the comparison that speaks most "
        f"against the claim, with its {_interval(config)}."
    )


def of_figure(name: str, config: Config) -> str:
    seeds, experiments = _seeds(config), config["experiments"]
    if name in FITS:
        return (
            f"G(x) = x cos(πx/2) and its fit under {title(FITS[name])}, over {seeds}. The first seed is bold "
            "and the others are faint. The lower panel shows each fit less G."
        )
    if name in ("fig5", "fig6"):
        quantity = "The error E, penalty included," if name == "fig5" else "The norm of E's full gradient"
        return (
            f"{quantity} after each epoch: the median of {seeds}, with a band from the lower to the upper "
            "quartile. The right panel pairs the runs by seed, to show differences that the left cannot."
        )
    images = next((experiments[each]["label"] for each in ("mnist", "digits") if each in experiments), "")
    fixed = {
        "fig1": "The Pi-Sigma network. Only the weights from the inputs to the summing units are trained.",
        "units": f"Test accuracy on {images} against hidden units: the mean of {seeds}, with bars of one "
        "standard deviation. The right panel sets the size that reaches 90% beside the paper's figure for "
        "MNIST.",
        "objective": "The objective F against iterations and against seconds, at each experiment's largest "
        f"size: the median of {seeds}, with a band from the lower to the upper quartile. ELM is the starting "
        "point.",
        "sensitivity_a": f"Paper A under other readings, over {seeds}. Top left: the verdicts, with one "
        "choice changed at a time. Top right: each penalty's median change in test RMSE from no penalty, "
        "along λ. Bottom: the median norm of the largest, middle and smallest unit along λ.",
        "sensitivity_b": "Paper B under other readings, at each experiment's smallest size: the test "
        f"score's mean over {seeds}, with its range. Steepest descent uses CG's line search. At the right is "
        "the verdict that the variation would give, in brackets where the data is not the paper's. B2 is "
        "judged at that row's ridge alone.",
        "pruning": "Units left and test RMSE along the penalty path, for the paper's Group Lasso and for the "
        f"pruning solver: the median of {seeds}, with a band from the lower to the upper quartile. The "
        "dotted level is the model that the pruning solver chooses by itself.",
    }
    return fixed.get(name) or f"Test scores on {name}: each of {seeds}, and their mean."


def of_table(name: str, config: Config) -> str:
    spread = f"Mean ± standard deviation over {_seeds(config)}"
    experiments = config["experiments"]
    if name == "pisigma":
        settings = experiments["pisigma"]
        return (
            f"Pi-Sigma networks on G(x) after up to {settings['epochs']} epochs at λ = {settings['lam']:g}. "
            f"{spread}, and the median. E includes each penalty's own term, so judge the fit by the data "
            "term."
        )
    if name == "improved":
        return (
            "The estimators, with every parameter but the number of units at its default, beside the paper's "
            f"methods. A score is an RMSE for regression and an accuracy in % for classification. {spread}."
        )
    described = [
        f"{settings['label']} after {settings['iterations']} iterations "
        + (
            "with the paper's pseudo-inverse"
            if name == "table1_ridge0"
            else f"at ridge {settings['ridge']:g}"
        )
        for settings in (experiments.get(each) for each in _TABLE_EXPERIMENTS.get(name, [name]))
        if settings
    ]
    return f"{listed(described)}. {spread}."
