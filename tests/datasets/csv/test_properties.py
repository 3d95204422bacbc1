"""Random tables in every dialect read back, and damaged ones give the right values or a refusal.

Set CSV_TEST_SECONDS to go on through further seeds for that long.
"""

import os
import re
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from random import Random

import pandas as pd
import pytest

from shallownets.common.errors import InputError
from shallownets.datasets.csv import parser

WORDS = ["red", "rosé", "Öl", "a, b", "x;y", "p|q", 'say "no"', "two\nlines", "None", "=1+1", "<b>", "€"]
DATES = [
    "%Y-%m-%d",
    "%Y-%m-%dT%H:%M:%SZ",
    "%d/%m/%Y",
    "%m/%d/%Y %I:%M %p",
    "%d.%m.%y",
    "%d %b %Y",
    "%B %d, %Y",
]
GAPS = ["", "NA", "N/A", "#N/A", "NaN", "NULL", "?"]


def seeds(quick):
    end = time.monotonic() + float(os.environ.get("CSV_TEST_SECONDS", 0))
    for seed in count():
        if seed >= quick and time.monotonic() > end:
            print(seed, "files")
            return
        yield seed


def numbers(rng, size, mark):
    places, scale = rng.choice([0, 1, 2, 3]), 10 ** rng.randrange(1, 8)
    group = rng.choice(["", "", ",", " ", "'", "\u00a0"])
    form = rng.choice(["{}", "{}", "{}", "${}", "{} €", " {} ", "{}%"])
    minus = rng.choice(["-{}", "({})", "{}-"]) if form == "{}" else None
    marks = str.maketrans({".": mark, ",": "." if group == mark else group})
    cells = []
    for _ in range(size):
        plain = f"{rng.uniform(0, scale):,.{places}f}"
        value, text = float(plain.replace(",", "")), form.format(plain.translate(marks))
        if minus and rng.random() < 0.3:
            value, text = -value, minus.format(text)
        cells.append((text, value / 100 if "%" in form else value))
    return cells


def dates(rng, size, order):
    layout = rng.choice(
        [layout for layout in DATES if not layout.startswith("%m" if order == "dmy" else ("%d/", "%d."))]
    )
    days = [datetime(1990, 1, 1) + timedelta(seconds=rng.randrange(10**9)) for _ in range(size)]
    return [(day.strftime(layout), datetime.strptime(day.strftime(layout), layout)) for day in days]


def words(rng, size):
    levels = rng.sample(WORDS, rng.randrange(2, 4))
    return [(word, word) for word in levels + rng.choices(levels, k=size - len(levels))]


@dataclass
class Sample:
    rng: Random
    values: dict  # by column
    lines: list  # of cells as they are written, the header first
    delimiter: str
    keys: dict  # those that settle a file with two readings

    @classmethod
    def draw(cls, seed):
        rng = Random(seed)
        size = rng.choice([14, 40, 40, 260, 1100 if seed % 10 == 0 else 25])
        mark, order, delimiter = rng.choice(".,"), rng.choice(["dmy", "mdy"]), rng.choice(",;\t|")
        makers = [lambda: numbers(rng, size, mark)] * 2 + [
            lambda: dates(rng, size, order),
            lambda: words(rng, size),
        ]
        columns = {f"größe {i}": rng.choice(makers)() for i in range(rng.randrange(1, 6))}
        for cells in columns.values():
            for row in rng.sample(range(size), rng.choice([0, 0, size // 7])):
                cells[row] = rng.choice(GAPS), None
        task = rng.choice(["classification", "regression"])
        columns["y"] = words(rng, size) if task == "classification" else numbers(rng, size, mark)
        names = rng.sample(list(columns), len(columns))
        always = rng.random() < 0.3

        def quoted(text):
            return (
                '"' + text.replace('"', '""') + '"' if always or set(text) & {delimiter, '"', "\n"} else text
            )

        rows = zip(*([text for text, _ in columns[name]] for name in names), strict=True)
        values = {name: [value for _, value in columns[name]] for name in names}
        # Kept, because a few random whole numbers can be a row counter by chance.
        keys = {"target": "y", "task": task, "decimal": mark, "date_order": order, "keep": names}
        return cls(rng, values, [[*map(quoted, row)] for row in [names, *rows]], delimiter, keys)

    def saved(self):
        rng = self.rng
        gap = self.delimiter + rng.choice(["", "", " "])
        tail = rng.choice(["", "", "", self.delimiter])
        lines = [gap.join(line) + tail for line in self.lines]
        for _ in range(rng.choice([0, 0, 3])):
            lines.insert(
                rng.randrange(len(lines) + 1), rng.choice(["", " ", self.delimiter * (len(self.values) - 1)])
            )
        end = rng.choice(["\n", "\r\n", "\r"])
        text = end.join([*rng.choice([[], [], ["A title", ""]]), *lines]) + rng.choice(["", end])
        return text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    def without_hints(self):
        """Without semicolons or a decimal comma anywhere, 1.234 is a fraction unless the config says not."""
        cells = [cell for line in self.lines for cell in line]
        shown = self.delimiter == ";" or any(re.search(r"\d,\d\d?\b", cell) for cell in cells)
        return (
            self.keys
            | {"date_order": None}
            | ({"decimal": None} if shown or self.keys["decimal"] == "." else {})
        )


def values_of(table):
    frame = table.features.assign(y=table.target)
    return {name: [None if pd.isna(value) else value for value in frame[name].tolist()] for name in frame}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(parser, "CHUNK_BYTES", 2048)


def test_random_tables_read_back(read):
    asked = total = 0
    for seed in seeds(80):
        sample, total = Sample.draw(seed), total + 1
        contents = sample.saved()
        try:
            table = read(contents, **sample.without_hints())
        except InputError as error:
            assert any(sign in str(error) for sign in ("two readings", "both ways", "`multiline`")), (
                seed,
                error,
            )
            table, asked = read(contents, **sample.keys, multiline=list(sample.values)), asked + 1
        assert values_of(table) == sample.values, seed
    assert asked < total / 8


def damage(sample):
    """Changes the file in one way. Gives the row and column of each cell that it rewrote."""
    rng, lines, width = sample.rng, sample.lines, len(sample.values)
    row, other = sorted(rng.sample(range(1, len(lines)), 2))
    column, across = rng.randrange(width), rng.randrange(width)
    match rng.choice(["quote", "quotes", "quotes", "cell", "cell", "lose", "add", "join", "break", "header"]):
        case "quote":
            at = rng.randrange(len(lines[row][column]) + 1)
            lines[row][column] = lines[row][column][:at] + '"' + lines[row][column][at:]
            return [(row, column)]
        case "quotes":
            across = rng.choice([column, across])
            lines[row][column] = '"' + lines[row][column]
            lines[other][across] = rng.choice(['"{}', '{}"']).format(lines[other][across])
            return [(row, column), (other, across)]
        case "cell":
            lines[row][column] = (
                '"' + rng.choice(["1.86", "1,86", "3,141 €", "1.234,50", "oops", "5'11", "1:05"]) + '"'
            )
            return [(row, column)]
        case "lose" if width > 2:
            del lines[row][column]
        case "add":
            lines[row].insert(column, "7")
        case "join" if row + 1 < len(lines):
            lines[row] += lines.pop(row + 1)
        case "break" if column:
            lines[row : row + 1] = lines[row][:column], lines[row][column:]
        case _:
            lines.insert(row, lines[0])
    return []


def test_damaged_files_give_the_right_values_or_a_refusal(read):
    accepted = total = 0
    for seed in seeds(120):
        sample, total = Sample.draw(seed), total + 1
        changed = damage(sample)
        try:
            table = read(sample.saved(), **sample.keys if seed % 2 else sample.without_hints())
        except InputError:
            continue
        found, accepted = values_of(table), accepted + 1
        for place, (name, expected) in enumerate(sample.values.items()):
            free = {row - 1 for row, column in changed if column == place}
            assert len(found[name]) == len(expected), seed
            assert all(
                a == b or row in free for row, (a, b) in enumerate(zip(found[name], expected, strict=True))
            ), seed
    assert accepted > total / 10
