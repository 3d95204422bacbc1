"""Numbers and lists as a reader expects them."""

import math
from collections.abc import Iterable, Sequence

DASH = "–"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def listed(items: Iterable[object], joiner: str = "and") -> str:
    """A, B and C."""
    *others, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(others)} {joiner} {last}" if others else last


def some(items: Sequence[object], count: int | None = None, most: int = 5) -> str:
    """The first few of `count` items, and how many more."""
    more = (len(items) if count is None else count) - len(items[:most])
    return ", ".join(map(str, items[:most])) + (f" and {more:,} more" if more else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value) or 1))


def _fixed(value: float, places: int) -> str:
    return f"{value:z.{max(places, 0)}f}".replace("-", "−")


def _power(value: float) -> int:
    """The power of ten to take out of a number; 0 where it reads well without."""
    return 0 if 1e-4 <= abs(value) < 1e6 else _exponent(value)


def _times_ten(power: int) -> str:
    return f" × 10{str(power).translate(_SUPERSCRIPTS)}" if power else ""


def number(value: float, digits: int = 3) -> str:
    if not value or not math.isfinite(value):
        return DASH if value else "0"
    value = float(f"{value:.{digits}g}") if abs(value) < 10**digits else value
    scaled = value / 10.0 ** _power(value)
    return _fixed(scaled, digits - 1 - _exponent(scaled)) + _times_ten(_power(value))


def with_spread(mean: float, spread: float, digits: int = 3, places: int | None = None) -> str:
    """Both to the same decimal place and the same power of ten. `places` overrides `digits`."""
    if not math.isfinite(mean):
        return DASH
    power = _power(mean) if places is None else 0
    mean, spread = mean / 10.0**power, spread / 10.0**power
    places = digits - 1 - _exponent(mean) if places is None else places
    if not math.isfinite(spread):
        return _fixed(mean, places) + _times_ten(power)
    both = f"{_fixed(mean, places)} ± {_fixed(spread, places)}"
    return f"({both}){_times_ten(power)}" if power else both


def percent(share: float, digits: int = 2) -> str:
    return f"{number(100 * share, digits)}%"


def span(values: Iterable[float], digits: int = 2) -> str:
    """From the least to the greatest."""
    ordered = sorted(filter(math.isfinite, values)) or [math.nan]
    return " to ".join(dict.fromkeys(number(value, digits) for value in (ordered[0], ordered[-1])))


def setting(value: object) -> str:
    """A value of the config, as it would be written there."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(setting, value))}]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def variation_words(variation: str) -> str:
    """A variation's name, such as `init_range=2`, in words that can follow "with"."""
    key, equals, value = variation.partition("=")
    phrases = {
        "line_search=armijo": "Armijo's line search",
        "line_search=wolfe": "Wolfe's line search",
        "line_search=halving": "steps halved from 1",
        "shuffle=True": "shuffled samples",
        "shuffle=False": "samples in order",
        "encoding=repeat": "inputs (x, x, −1)",
        "encoding=square": "inputs (x, x², −1)",
        "activation": "a {} output",
        "init_range": "starting weights within ±{}",
        "input_scale": "inputs × {}",
        "interval": "x in {}",
        "step_factor": "USA's step × {}",
        "lam": "λ = {}",
        "eta": "η = {}",
    }
    phrase = phrases.get(variation) or phrases.get(key) or key.replace("_", " ") + " = {}"
    return phrase.format(value.replace("[-", "[−")) if equals else "our reading"
