"""The records as Markdown tables and as a plot."""

import re
from statistics import fmean, median

GENERATED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
RESERVED = {"seconds", "peak_bytes"}


def _seconds(runs):
    return [run["seconds"] for run in runs]


def _time(runs):
    seconds = _seconds(runs)
    middle = median(seconds)
    unit, scale = ("s", 1) if middle >= 1 else ("ms", 1e3) if middle >= 1e-3 else ("µs", 1e6)
    spread = f" ({_number(min(seconds) * scale)}–{_number(max(seconds) * scale)})" if len(runs) > 1 else ""
    return f"{_number(middle * scale)} {unit}{spread}"


def _number(value, digits=3):
    return f"{float(f'{value:.{digits}g}'):g}"


def _facts(runs):
    for name in (name for name in runs[0] if name not in RESERVED):
        values = [run[name] for run in runs if name in run]
        if any(isinstance(value, str) for value in values):
            yield f"{name} {', '.join(dict.fromkeys(map(str, values)))}"
        else:
            yield f"{name} {_number(fmean(values), 4)}"


def _rival(record):
    """Our seconds, and the label and seconds of the fastest other contender; None without both."""
    ours, *others = record["runs"].items()
    finished = [(label, _seconds(runs)) for label, runs in others if runs]
    if not (ours[1] and finished):
        return None
    return _seconds(ours[1]), *min(finished, key=lambda other: median(other[1]))


def rows(record):
    """A case's lines of the table."""
    ours = next(iter(record["runs"].values()))
    for index, (label, runs) in enumerate(record["runs"].items()):
        cells = ["failed", "", "", ""]
        if runs:
            ratio = _number(median(_seconds(runs)) / median(_seconds(ours))) + "×" if index and ours else ""
            peak = f"{max(run['peak_bytes'] for run in runs) / 1e6:.0f}"
            cells = [_time(runs), ratio, peak, "; ".join(_facts(runs))]
        name = record["name"] + (f", {record['threads']} threads" if record["threads"] > 1 else "")
        yield "| " + " | ".join(["" if index else name, label, *cells]) + " |"


def markdown(suites):
    machines = list(dict.fromkeys(suite["machine"] for suite in suites))
    lines = [*machines, ""] if len(machines) == 1 else []
    lines += ["![The fastest other contender's time divided by ours, for each case](benchmarks.png)", ""]
    for suite in (each for each in suites if each["records"]):
        lines += [f"### {suite['title']}", "", *([suite["machine"], ""] if len(machines) > 1 else [])]
        lines += ["| Work | Contender | Time | ÷ first | Peak MB | Outcome |", "|---" * 6 + "|"]
        lines += [*(row for record in suite["records"] for row in rows(record)), ""]
    return "\n".join(lines)


def plot(suites, path):
    """One dot a case on one thread: the fastest other contender's time over ours, with the extremes."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    records = [each for suite in suites for each in suite["records"] if each["plotted"] and _rival(each)]
    figure = Figure(figsize=(10, 1.2 + 0.21 * len(records)), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Its time ÷ ours")
    labels = []
    for row, record in enumerate(records):
        ours, label, theirs = _rival(record)
        ratio = median(theirs) / median(ours)
        colour, marker = ("#0072b2", "o") if ratio >= 1 else ("#d55e00", "s")
        axes.hlines(row, min(theirs) / max(ours), max(theirs) / min(ours), colour)
        axes.plot(ratio, row, marker, color=colour, markersize=5)
        labels.append(f"{record['name']} · {label}".replace("`", ""))
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(labelsize=8)
    axes.set_ylim(len(labels), -1)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_formatter("")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.grid(alpha=0.25)
    figure.savefig(path, dpi=110)


def publish(suites, page):
    """Replace the generated part of a Markdown page, and the plot beside it."""
    text = page.read_text(encoding="utf-8")
    page.write_text(GENERATED.sub(lambda _: markdown(suites), text), encoding="utf-8")
    plot(suites, page.with_name("benchmarks.png"))
