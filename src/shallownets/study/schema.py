"""Checking a config against its JSON schema, with messages that say what to do."""

import math
import re
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from shallownets.errors import InputError, nearest


def coerce(value: Any, schema: dict[str, Any]) -> Any:
    """Read a value as meant. YAML takes 1e-4 for text, and `--config` passes nested values as text."""
    types = schema.get("type", [])
    types = [types] if isinstance(types, str) else types
    if isinstance(value, dict):
        known, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {str(key): coerce(item, known.get(key, others)) for key, item in value.items()}
    if "null" in types and value in (None, "null", "None", "~", ""):
        return None
    if "array" in types:
        items = value if isinstance(value, list) else [] if value is None else [value]
        return [coerce(item, schema["items"]) for item in items]
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    if "string" in types:
        return str(value)
    if "number" in types or "integer" in types:
        with suppress(ValueError, OverflowError):
            number = float(value)
            if not math.isfinite(number):
                return str(value)
            return int(number) if "integer" in types and number.is_integer() else number
    return value


def _explain(error: ValidationError) -> str:
    where = ".".join(str(part) for part in error.absolute_path if isinstance(part, str))
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        key = next(key for key in error.instance if key not in schema["properties"])
        return f"`{f'{where}.{key}'.lstrip('.')}` is not a known key. {nearest(key, schema['properties'])}"
    if error.validator == "enum":
        return (
            f"`{where}` cannot be {error.instance!r}. {nearest(error.instance, filter(None, schema['enum']))}"
        )
    if error.validator == "pattern":
        return f"`{where}`: {error.instance!r} is not {schema['description']}."
    return f"`{where}`: {re.sub(r'less than or equal to the minimum of', 'not above', error.message)}."


def validate(config: dict[str, Any], schema: dict[str, Any]) -> None:
    for error in Draft202012Validator(schema).iter_errors(config):
        raise InputError(_explain(error))
