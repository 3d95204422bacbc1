"""The hardware and the versions behind a set of figures."""

import json
import os
import platform
import subprocess
from datetime import date
from importlib.metadata import version

import numpy  # noqa: F401 (loads the BLAS that is described)
from threadpoolctl import threadpool_info

from shallownets.runs.provenance import cpu_name

LIBRARIES = ["numpy", "scipy", "numba", "pandas", "scikit-learn", "snakemake"]
PEERS = ["torch", "hpelm", "scikit-elm", "pyrcn", "catboost"]


def describe(peers_python):
    blas = next((each for each in threadpool_info() if each["user_api"] == "blas"), {})
    versions = {"Python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}
    if peers_python:
        listing = subprocess.check_output([peers_python, "-m", "pip", "list", "--format=json"])
        installed = {each["name"].lower(): each["version"] for each in json.loads(listing)}
        versions |= {name: installed[name] for name in PEERS}
    kernels = " ".join(filter(None, map(blas.get, ["internal_api", "architecture"])))
    return (
        f"Measured on {date.today()}: {cpu_name()}, {os.cpu_count()} cores, "
        f"{platform.system()} {platform.machine()}, BLAS {kernels or 'of the system'}. "
        + ", ".join(f"{name} {number}" for name, number in versions.items())
        + "."
    )
