"""A finished study's folder, opened for reading. The report's notebook is written against this."""

import html
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from pydantic import ValidationError

from shallownets.common.errors import InputError, nearest
from shallownets.common.files import RECEIPTS
from shallownets.jobs.job import receipt_at
from shallownets.reporting.exhibits import OutputSpec
from shallownets.reporting.markdown import read_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas.io.formats.style import Styler


class StudyResults:
    """The runs, tables and figures of one study. `open_study` gives it.

    Attributes
    ----------
    folder : Path
        The study's folder under `reports/`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The rows of `runs.csv`. Unlike `read_runs`, it has no runs from earlier settings or code."""
        return read_csv(self._file("", "runs", ".csv"))

    def _file(self, subfolder: str, name: str, suffix: str) -> Path:
        known = sorted(path.stem for path in (self.folder / subfolder).glob(f"*{suffix}"))
        if name not in known:
            hint = nearest(name, known) if known else "Run the workflow first."
            raise InputError(f"{self.folder / subfolder} has no {name}{suffix}. {hint}")
        return self.folder / subfolder / f"{name}{suffix}"

    def table(self, name: str) -> pd.DataFrame:
        """A table's unrounded numbers.

        Parameters
        ----------
        name : str
            The name of a file under `tables/`, without its suffix.

        Returns
        -------
        table : pandas.DataFrame
            The rows of the table's CSV file.
        """
        return read_csv(self._file("tables", name, ".csv"))

    def styled_table(self, name: str) -> "Styler":
        """A table as the report shows it: rounded, and with the best values in bold.

        Parameters
        ----------
        name : str
            The name of a file under `tables/`, without its suffix.

        Returns
        -------
        table : pandas.io.formats.style.Styler
            Its `data` holds the cells as text.
        """
        lines = self._file("tables", name, ".md").read_text(encoding="utf-8").split("\n\n")[1].splitlines()
        header, rule, *rows = (line[2:-2].split(" | ") for line in lines)
        # A user's asterisks are written as character references, so these are all emphasis.
        marked = pd.DataFrame(rows, columns=list(map(html.unescape, header)))
        fonts = {"**": "font-weight: bold", "*": "font-style: italic", "": ""}
        looks = marked.map(lambda cell: fonts[cell[: len(cell) - len(cell.lstrip("*"))]])
        sides = [
            {"selector": f".col{place}", "props": f"text-align: {'left' if mark == ':--' else 'right'}"}
            for place, mark in enumerate(rule)
        ]
        styler = marked.map(lambda cell: html.unescape(cell.strip("*"))).style.set_uuid(f"table-{name}")
        styler = styler.format(escape="html").format_index(escape="html", axis="columns").hide()
        return styler.apply(lambda _: looks, axis=None).set_table_styles(sides)

    def figure(self, name: str) -> "Figure":
        """A figure, drawn anew from the run records by the function that the workflow uses.

        Parameters
        ----------
        name : str
            The name of a file under `figures/`, without its suffix.

        Returns
        -------
        figure : matplotlib.figure.Figure
            A new figure, which you can change and save.

        Raises
        ------
        ValueError
            If the folder is a copy without run records, as `reports/reference` is.
        """
        from matplotlib import rc_context

        from shallownets.reporting.style import JOURNAL

        self._file("figures", name, ".png")
        if not (found := list((self.folder / RECEIPTS).glob(f"figure_{name}.*"))):
            raise InputError(
                f"{self.folder} is a copy without run records, so its figures cannot be drawn anew."
            )
        receipt, root = receipt_at(found[0]), self.folder.parent.parent
        try:
            (call,) = OutputSpec.model_validate(receipt.recipe.settings).calls
        except ValidationError:
            raise InputError(f"An earlier release made {self.folder}. Run the workflow again.") from None
        with rc_context(JOURNAL):
            figure: Figure = call.run([root / path for path in receipt.inputs])
            figure.draw_without_rendering()  # Ticks take their style when they are first drawn.
        return figure


def open_study(folder: str | Path) -> StudyResults:
    """Open a study's results, to analyse them or to change its tables and figures.

    Parameters
    ----------
    folder : str or Path
        The study's folder, such as `reports/mine`.

    Returns
    -------
    study : StudyResults
        Its runs, tables and figures.

    See Also
    --------
    read_runs : Reads the records themselves, with each run's history and predictions.

    Examples
    --------
    >>> import shallownets
    >>> study = shallownets.open_study("reports/paper")
    >>> study.table("table1")["algorithm"].tolist()
    ['elm', 'usa', 'cg']
    >>> study.figure("units").savefig("units.svg")  # doctest: +SKIP
    """
    if not (path := Path(folder).expanduser().resolve()).is_dir():
        raise InputError(f"There is no folder {path}. Give a study's folder, such as reports/quick.")
    return StudyResults(path)
