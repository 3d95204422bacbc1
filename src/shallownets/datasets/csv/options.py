"""The keys of an experiment that say how to read its CSV."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from shallownets.encoding.rules import DateOrder, DecimalMark

TaskType = Literal["classification", "regression"]


def _text(value: object) -> object:
    """YAML reads a bare 2024 as a number, and a bare No as false."""
    if isinstance(value, bool):
        raise ValueError(f"a bare word was read as {str(value).lower()}. Put it in quotes")
    return str(value) if isinstance(value, int | float) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_listed)]


class CsvOptions(BaseModel, frozen=True, extra="forbid"):
    target: Text | None = None
    task: TaskType | None = None  # None: inferred from the target
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    ragged_rows: bool = False  # rows may lack empty cells at their end, or have more
    # Columns:
    drop: Texts = ()
    keep: Texts = ()
    categorical: Texts = ()
    numeric: Texts = ()
    zero_is_missing: Texts = ()
    merge_spellings: Texts = ()
    multiline: Texts = ()
    # Words:
    missing: Texts = ()
    not_missing: Texts = ()
