"""Write this folder's records and predictions: `python make.py`, with the release installed."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import shallownets

here, rng = Path(__file__).parent.resolve(), np.random.default_rng(0)
table = pd.DataFrame(
    {
        "acidity": rng.normal(size=60).round(2),
        "sugar": rng.gamma(2, size=60).round(2),
        "colour": rng.choice(["red", "rosé", "white"], 60),
        "bottled": (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=60), "D")).date,
        "share": [f"{each}%" for each in rng.integers(100, size=60)],
    }
)
table["quality"] = np.where(table["acidity"] + (table["colour"] == "red") > 0.3, "good", "poor")
table.loc[[3, 17], "sugar"] = np.nan
table.to_csv(here / "wine.csv", index=False)

with tempfile.TemporaryDirectory() as folder:
    for name in ("study.yaml", "wine.csv"):
        shutil.copy(here / name, folder)
    command = ["shallownets", "reproduce", "--cores", "2", "--configfile", "study.yaml"]
    subprocess.run(command, cwd=folder, check=True)
    shutil.copy(Path(folder, "reports/tiny/config.yaml"), here)
    shutil.copytree(Path(folder, "results"), here / "results", ignore=shutil.ignore_patterns("*.runs"))

predictions = {
    str(path.relative_to(here)): shallownets.load_model(path).predict(pd.read_csv(here / "wine.csv")).tolist()
    for path in sorted(here.rglob("results/**/*.json"))
    if json.loads(path.read_bytes())["model"]
}
(here / "predictions.json").write_text(json.dumps(predictions))
