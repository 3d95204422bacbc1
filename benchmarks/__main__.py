"""Time shallownets beside its peers, and write the tables and the plot."""

import argparse
import json
import os
import pkgutil
import sys
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import machine, report, suites
from benchmarks.cases import MNIST_DIR_VARIABLE, MNIST_VARIABLE
from benchmarks.harness import ROOT, measure

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]
USUAL = [name for name in SUITES if name != "reproduction"]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add(
        "--suite",
        nargs="+",
        choices=SUITES,
        default=USUAL,
        help="by default, all but the slow `reproduction`",
    )
    add("--match", default="", help="only the cases whose name holds this text")
    add("--mnist-dir", type=Path, help="a folder with MNIST's four files; without it, its cases are skipped")
    add("--peers", type=Path, help="the peers' virtual environment; without it, they are skipped")
    add("--smoke", action="store_true", help="a few tiny cases, once each, to see that everything starts")
    add("--output", type=Path, help="where the results go; by default, under benchmarks/output")
    add("--publish", action="store_true", help="put every suite saved in --output into docs/benchmarks.md")
    arguments = parser.parse_args()
    whole = arguments.peers and arguments.mnist_dir and not (arguments.smoke or arguments.match)
    # Part of a suite must not replace a whole one that is waiting to be published.
    arguments.output = arguments.output or ROOT / "benchmarks/output" / ("whole" if whole else "partial")
    if arguments.publish and not whole:
        parser.error("--publish is for whole suites: give --peers and --mnist-dir, and no --smoke or --match")
    return arguments


def run_suite(name, arguments, peers_python):
    suite, records, began = import_module(f"benchmarks.suites.{name}"), [], time.perf_counter()
    for case in suite.cases(arguments.smoke):
        if arguments.match in case.name and (arguments.mnist_dir or not case.needs_mnist):
            if arguments.smoke:
                case = replace(case, threads=(1,), repeats=1, warm_up=False)
            for threads in case.threads:
                records.append(measure(case, threads, peers_python))
                print(*report.rows(records[-1]), sep="\n", flush=True)
    print(f"{name} took {time.perf_counter() - began:.0f} s", flush=True)
    return {"title": suite.TITLE, "machine": machine.describe(peers_python), "records": records}


def main():
    arguments = parse_arguments()
    peers_python = arguments.peers and str(arguments.peers.absolute() / "bin/python")
    output, failed = arguments.output, False
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        if arguments.mnist_dir:
            from shallownets.datasets import mnist

            os.environ[MNIST_VARIABLE] = str(Path(folder, "mnist.npz"))
            os.environ[MNIST_DIR_VARIABLE] = str(arguments.mnist_dir.absolute())
            np.savez(os.environ[MNIST_VARIABLE], *mnist.read(arguments.mnist_dir))
        for name in arguments.suite:
            suite = run_suite(name, arguments, peers_python)
            (output / f"{name}.json").write_text(json.dumps(suite))
            failed |= not all(all(record["runs"].values()) for record in suite["records"])
    saved = [json.loads(path.read_text()) for name in SUITES if (path := output / f"{name}.json").exists()]
    (output / "benchmarks.md").write_text(report.markdown(saved), encoding="utf-8")
    report.plot(saved, output / "benchmarks.png")
    if arguments.publish:
        report.publish(saved, ROOT / "docs/benchmarks.md")
    if failed:
        sys.exit("A contender failed: its traceback is above.")


if __name__ == "__main__":
    main()
