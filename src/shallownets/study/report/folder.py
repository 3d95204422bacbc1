"""A study's folder under reports/, as the notebook reads and shows it."""

import base64
import html
import io
import json
from pathlib import Path

import pandas as pd
import yaml
from IPython.display import HTML, Markdown, display
from PIL import Image

from shallownets.study import captions
from shallownets.study.markup import markdown_table

_NUMBERED = {f"fig{n}": f"Paper A, figure {n}" for n in range(1, 7)}
_NUMBERED |= {f"table{n}": f"Paper B, table {n}" for n in range(1, 4)}
_NUMBERED["table1_ridge0"] = "Paper B, table 1 at ridge 0"


def say(*paragraphs: str) -> None:
    display(Markdown("\n\n".join(filter(None, paragraphs))))


def block(style: str, markdown: str) -> str:
    return f'<div class="{style}">\n\n{markdown}\n\n</div>'


def tabulated(table: pd.DataFrame, style: str = "wide") -> str:
    return block(style, markdown_table(table))


def _heading(name: str) -> str:
    return f"<b>{_NUMBERED[name]}.</b> " if name in _NUMBERED else ""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = yaml.safe_load((path / "config.yaml").read_bytes())
        self.experiments = self.config["experiments"]
        self.provenance = json.loads((path / "provenance.json").read_bytes())

    def has(self, file: str) -> bool:
        """Whether this config makes the file. One that an earlier config left behind does not count."""
        return file in self.provenance["files"]

    def csv(self, name: str) -> pd.DataFrame:
        return pd.read_csv(
            self.path / f"{name}.csv", keep_default_na=False, na_values=[""], dtype={"dataset": str}
        )

    def figure(self, name: str) -> None:
        if not self.has(f"figures/{name}.png"):
            return
        png = (self.path / f"figures/{name}.png").read_bytes()
        width = Image.open(io.BytesIO(png)).width
        caption = html.escape(captions.of_figure(name, self.config))
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        size = f"width: {width * 0.54:.0f}px; min-width: {width * 0.36:.0f}px"
        picture = (
            f'<div class="wide"><img src="{source}" alt="{caption.partition(". ")[0]}" style="{size}"></div>'
        )
        display(HTML(f"<figure>{picture}<figcaption>{_heading(name)}{caption}</figcaption></figure>"))

    def table(self, name: str) -> None:
        if self.has(f"tables/{name}.md"):
            caption, table = (self.path / f"tables/{name}.md").read_text(encoding="utf-8").split("\n\n")
            say(block("caption", _heading(name) + caption), block("wide", table))
