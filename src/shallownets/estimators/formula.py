"""A product, written out as Python arithmetic."""

from collections.abc import Sequence
from keyword import iskeyword

import pandas as pd

from shallownets.pisigma.product import Product


def _quoted(name: str) -> str:
    return name if name.isidentifier() and not iskeyword(name) else "`" + name.replace("`", "``") + "`"


def can_be_evaluated(name: str) -> bool:
    """Whether `DataFrame.eval` finds a column of this name. It takes `inf` for a number, for example."""
    try:
        return list(pd.DataFrame({name: [2.0]}).eval(f"3 * {_quoted(name)}", engine="python")) == [6.0]
    except Exception:  # The kind of error depends on the name and on the version of pandas.
        return False


def format_product(product: Product, names: Sequence[str], digits: int | None) -> str:
    """Such as `0.5 + 2.0 * (x0 - 0.25 * x1 + 3.0) * (x2 - 1.0)`, with every digit if `digits` is None.

    Each factor is divided by its largest weight. A name that is no identifier goes in backticks,
    as `DataFrame.eval` expects.
    """
    quoted = list(map(_quoted, names))

    def total(terms: list[tuple[float, str]]) -> str:
        text = ""
        for weight, name in terms:
            if weight:
                size = repr(abs(float(weight))) if digits is None else f"{abs(weight):.{digits}g}"
                term = size if not name else name if float(size) == 1 else f"{size} * {name}"
                text += f" {'-' if weight < 0 else '+'} {term}"
        return ("-" if text[1] == "-" else "") + text[3:] if text else "0"

    gain, factors = product.gain, []
    for factor in product.factors:
        lead = max(factor[:-1], key=abs) or 1.0
        gain *= lead
        factors.append(f"({total(list(zip(factor / lead, [*quoted, ''], strict=True)))})")
    return total([(product.intercept, ""), (gain, " * ".join(factors))])
