"""One column's cells, and their values under a rule."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from shallownets.datasets.csv.arrays import among, flags, matching, trimmed
from shallownets.datasets.csv.bulk import read_numbers
from shallownets.datasets.csv.dates import NO_DATE, iso_dates, to_dates
from shallownets.datasets.csv.names import tidy
from shallownets.datasets.csv.numbers import to_number
from shallownets.datasets.csv.options import CsvOptions
from shallownets.datasets.csv.summary import Rule

MISSING = frozenset(["", "NA", "N/A", "na", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "?"])


class Levels(NamedTuple):
    texts: pa.StringArray  # distinct, in order of appearance
    codes: np.ndarray  # each row's place in `texts`


class Reading(NamedTuple):
    rule: Rule
    values: np.ndarray  # float64 or datetime64, with NaN or NaT where there is none
    unread: np.ndarray  # marks the cells that are neither a value nor a gap


def label(text: str) -> str:
    """1, 1.0 and 1,0 are one level."""
    return re.sub(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", tidy(text))


@dataclass
class Column:
    name: str
    cells: pa.ChunkedArray
    options: CsvOptions

    @property
    def gap_words(self) -> frozenset[str]:
        """The words that mean a gap among numbers or dates."""
        return MISSING.union(map(tidy, self.options.missing))

    @cached_property
    def levels(self) -> Levels:
        encoded = self.cells.combine_chunks().dictionary_encode()
        texts = trimmed(encoded.dictionary)
        unusual = ~flags(pc.string_is_ascii(texts)) | matching(texts, r"\d[.,]00?$")
        if unusual.any():
            tidied = pa.array(map(label, texts.filter(unusual).to_pylist()), pa.string())
            texts = pc.replace_with_mask(texts, pa.array(unusual), tidied)
        if texts.equals(encoded.dictionary):
            return Levels(texts, encoded.indices.to_numpy())
        merged = texts.dictionary_encode()
        return Levels(merged.dictionary, merged.indices.to_numpy()[encoded.indices.to_numpy()])

    @cached_property
    def is_text_gap(self) -> np.ndarray:
        """Marks the levels that mean a gap among categories."""
        words = {*map(label, self.gap_words)} - {*map(label, self.options.not_missing)}
        return among(self.levels.texts, words | {""})

    def tally(self, rows: np.ndarray) -> tuple[pa.StringArray, np.ndarray]:
        """The levels in the marked rows, and the number of rows of each."""
        counts = np.bincount(self.levels.codes[rows], minlength=len(self.levels.texts))
        return self.levels.texts.filter(counts > 0), counts[counts > 0]

    def read(self, rule: Rule) -> Reading:
        """The column as numbers or dates."""
        if rule.kind == "date":
            if not self.options.missing and (dates := iso_dates(self.cells)) is not None:
                return Reading(rule, dates, np.zeros(len(dates), dtype=bool))
            texts, codes = self.levels
            filled = ~among(texts, self.gap_words)
            dates = np.full(len(texts), NO_DATE)
            dates[filled] = to_dates(texts.filter(filled), rule.date_order, rule.first_year)
            return Reading(rule, dates[codes], (filled & np.isnat(dates))[codes])
        values, unread = read_numbers(self.cells, rule, self.gap_words)
        return Reading(rule, self.mask_codes(values, rule), unread)

    def mask_codes(self, values: np.ndarray, rule: Rule) -> np.ndarray:
        """Makes gaps, in place, of the numbers that stand for one. -999 under `missing` covers -999.0 too."""
        for code in [to_number(word, rule) for word in self.options.missing] + [0] * rule.zero_is_missing:
            values[values == code] = np.nan
        return values
