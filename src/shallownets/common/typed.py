"""Bases for typed data: what the code passes around, and what a user writes."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from shallownets.common.errors import InputError, nearest

_NULLS = (None, "null", "None", "~", "")


class Model(BaseModel, frozen=True, extra="forbid", defer_build=True):
    """Plain data that does not change, and that travels as JSON."""


class ConfigModel(Model, frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True):
    """A part of the config. `--config` passes nested values as text, and one item stands for a list."""

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> Any:
        if given in _NULLS:
            return {}
        if not isinstance(given, dict):
            return given
        meant = {}
        for key, value in given.items():
            if key not in cls.model_fields:
                raise ValueError(f"`{key}` is not a known key. {nearest(key, cls.model_fields)}")
            annotation = cls.model_fields[key].annotation
            if get_origin(annotation) is tuple:
                items = value if isinstance(value, list | tuple) else [] if value in _NULLS[:2] else [value]
                value = [item for place, item in enumerate(items) if item not in items[:place]]
            elif value in _NULLS and (get_origin(annotation) is dict or type(None) in get_args(annotation)):
                value = {} if get_origin(annotation) is dict else None
            meant[key] = value
        return meant


def as_value(value: object) -> Any:
    """What a word means where no type says: YAML reads 1e-4 as text, and `--config` reads everything so."""
    if isinstance(value, list | tuple):
        return [as_value(item) for item in value]
    if isinstance(value, dict):
        return {key: as_value(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if any(character.isdigit() for character in value):
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
    return {"true": True, "false": False, "null": None}.get(value.lower(), value)


def _as_name(value: object) -> object:
    text = str(value)
    if not (0 < len(text) <= 64 and text.isascii() and text[0].isalnum()) or not all(
        character.isalnum() or character in "-_" for character in text
    ):
        raise ValueError(f"{text!r} is not a name of letters, digits, - and _.")
    return value


Name = Annotated[str, BeforeValidator(_as_name)]
Value = Annotated[Any, BeforeValidator(as_value)]
Count = Annotated[int, Field(ge=1), BeforeValidator(as_value)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(gt=0, lt=1)]


def check_names(key: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"`{key}` cannot be {name!r}. {nearest(name, known)}")


def _explain(error: ErrorDetails, place: tuple[str, ...]) -> str:
    """pydantic puts the members of a union and the word [key] among the keys."""
    keys = [
        part
        for part in (*place, *error["loc"])
        if isinstance(part, str) and "[" not in part and part != "str"
    ]
    where, message = (
        f"`{'.'.join(keys)}`" if keys else "The config",
        error["msg"].removeprefix("Value error, "),
    )
    if "` is not a known key." in message:
        return f"`{'.'.join([*keys, message[1:]])}"
    if error["type"] == "literal_error":
        choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{where} cannot be {error['input']!r}. {nearest(error['input'], choices)}"
    if error["type"] == "missing":
        return f"{where} is needed."
    if error["type"] == "value_error":
        return f"{where}: {message.rstrip('.')}{'' if message.endswith('?') else '.'}"
    return f"{where} cannot be {error['input']!r}. {message}."


@contextmanager
def explained(*place: str) -> Iterator[None]:
    """Turns pydantic's error into one that names the key, from `place` down."""
    try:
        yield
    except ValidationError as errors:
        raise InputError(_explain(errors.errors()[0], place)) from None
