# %% [markdown]
# This notebook shows `report.md`, with its figures embedded. It runs in the study's own folder, so a cell
# of your own can read `runs.csv` there.

# %%
import base64
import re
from pathlib import Path

from IPython.display import HTML, display
from markdown_it import MarkdownIt
from PIL import Image


def embedded(image: re.Match[str]) -> str:
    """A figure fits the screen. On a phone, a tap enlarges it."""
    path = Path(image[1])
    width, data = Image.open(path).width, base64.b64encode(path.read_bytes()).decode()
    tag = f'<img src="data:image/png;base64,{data}" {image[2]} width="{width * 0.54:.0f}">'
    return f'<div class="figure" tabindex="0">{tag}</div>'


page = MarkdownIt("commonmark").enable("table").render(Path("report.md").read_text(encoding="utf-8"))
# A row with one cell, in italics, heads a part of its table.
page = re.sub(
    r"<tr>\n<td[^>]*>(<em>.*</em>)</td>\n(<td[^>]*></td>\n)+</tr>", r'<tr><td colspan="99">\1</td></tr>', page
)
display(HTML(re.sub(r'<p><img src="(figures/[^"]+)" (alt="[^"]*") /></p>', embedded, page)))
