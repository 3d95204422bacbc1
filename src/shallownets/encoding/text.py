"""A column of text, and its cells parsed as numbers, dates or levels."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.encoding.dates import NO_DATE, iso_dates, to_dates, zone_of
from shallownets.encoding.numbers import to_number, to_numbers
from shallownets.encoding.rules import BLANKS, GAP_WORDS, ParseRule, tidy
from shallownets.encoding.strings import among, flags, matching, trimmed


class ParsedColumn(NamedTuple):
    rule: ParseRule
    values: np.ndarray  # float64 or datetime64, with NaN or NaT where there is none
    unread: np.ndarray  # marks the cells that are neither a value nor a gap
    zone: str | None = ""  # as `zone_of` gives it


def _label(text: str) -> str:
    """1, 1.0 and 1,0 are one level."""
    return re.sub(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", tidy(text))


def same_name(name: str) -> str:
    """What is left of a name when case and spacing do not count."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip(BLANKS).casefold()


def spelling(level: str) -> str:
    """What is left of a level when case, spacing and a final full stop do not count."""
    return same_name(level).rstrip(".")


@dataclass
class TextColumn:
    name: str
    cells: pa.ChunkedArray  # strings, none of them null
    missing: tuple[str, ...] = ()  # more words and numbers that mean a gap
    not_missing: tuple[str, ...] = ()  # words such as NA that are levels

    @property
    def gap_words(self) -> frozenset[str]:
        """The words that mean a gap among numbers or dates."""
        return GAP_WORDS.union(map(tidy, self.missing))

    @cached_property
    def levels(self) -> tuple[pa.StringArray, np.ndarray]:
        """The distinct texts in order of appearance, and each row's place among them."""
        encoded = self.cells.combine_chunks().dictionary_encode()
        texts = trimmed(encoded.dictionary)
        unusual = ~flags(pc.string_is_ascii(texts)) | matching(texts, r"\d[.,]00?$")
        if unusual.any():
            tidied = pa.array(map(_label, texts.filter(unusual).to_pylist()), pa.string())
            texts = pc.replace_with_mask(texts, pa.array(unusual), tidied)
        if texts.equals(encoded.dictionary):
            return texts, encoded.indices.to_numpy()
        merged = texts.dictionary_encode()
        return merged.dictionary, merged.indices.to_numpy()[encoded.indices.to_numpy()]

    @cached_property
    def _gap_levels(self) -> np.ndarray:
        words = {*map(_label, self.gap_words)} - {*map(_label, self.not_missing)}
        return among(self.levels[0], words | {""})

    @property
    def lacks_level(self) -> np.ndarray:
        """Marks the rows that are gaps, if the column is a category."""
        return self._gap_levels[self.levels[1]]

    def matches(self, pattern: str) -> np.ndarray:
        """Marks the rows in which a regular expression is found."""
        texts, codes = self.levels
        found = matching(texts, pattern)
        return found[codes] if found.any() else np.zeros(len(codes), dtype=bool)

    def tally(self, rows: np.ndarray) -> tuple[pa.StringArray, np.ndarray]:
        """The levels in the marked rows, and the number of rows of each."""
        texts, codes = self.levels
        counts = np.bincount(codes[rows], minlength=len(texts))
        return texts.filter(counts > 0), counts[counts > 0]

    def parse(self, rule: ParseRule) -> ParsedColumn:
        """The column as numbers or dates."""
        if rule.kind == "number":
            values, unread = to_numbers(self.cells, rule, self.gap_words)
            return ParsedColumn(rule, self.mask_codes(values, rule), unread)
        if not self.missing and (dates := iso_dates(self.cells)) is not None:
            return ParsedColumn(rule, dates, np.zeros(len(dates), dtype=bool))
        texts, codes = self.levels
        filled = ~among(texts, self.gap_words)
        dates = np.full(len(texts), NO_DATE)
        dates[filled] = to_dates(texts.filter(filled), rule.date_order, rule.first_year)
        failed = np.isnat(dates)
        return ParsedColumn(rule, dates[codes], (filled & failed)[codes], zone_of(texts.filter(~failed)))

    def mask_codes(self, values: np.ndarray, rule: ParseRule) -> np.ndarray:
        """Makes gaps, in place, of the numbers that stand for one. -999 under `missing` covers -999.0 too."""
        for code in [to_number(word, rule) for word in self.missing] + [0] * rule.zero_is_missing:
            values[values == code] = np.nan
        return values

    def categories(
        self, rule: ParseRule, rows: np.ndarray, spellings: tuple[str, ...] = ()
    ) -> pd.Categorical:
        """Levels in order of appearance. Merged ones are spelt as in `spellings`, or as most cells are."""
        texts, codes = self.levels
        codes, used = (codes, np.arange(len(texts))) if rows.all() else pd.factorize(codes[rows])
        filled = ~(self._gap_levels | among(texts, ["0"] * rule.zero_is_missing))[used]
        levels = pd.Index(texts.take(used[filled]).to_pandas(), dtype=str)
        places = np.full(len(used), -1, dtype=np.int32)
        places[filled] = np.arange(len(levels))
        if rule.merge_spellings:
            commonest_last = levels[np.argsort(-np.bincount(codes)[filled], kind="stable")[::-1]]
            chosen = {spelling(level): level for level in [*commonest_last, *spellings]}
            merged = pd.Index([chosen[spelling(level)] for level in levels], dtype=str)
            places[filled], levels = pd.factorize(merged)
        return pd.Categorical.from_codes(places[codes], levels, validate=False)
