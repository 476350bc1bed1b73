"""From the library's answers to data frames."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from . import _core
from ._tables import typed


def whole_number(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise _core.InputError(f"{name} must be a whole number from 0, not {value!r}")
    return int(value)


def ids_of(answers: _core.Answers, names: Sequence[str]) -> list[pd.Index]:
    """For each mode, the id of each cell. An unnamed mode is named as on the command line."""
    return [
        typed(answers.labels(mode))[places].rename(names[mode] or f"id_{mode}")
        for mode, places in enumerate(answers.cells().T)
    ]


def numbers_of(answers: _core.Answers, level: float | None) -> list[tuple[str, Any]]:
    ends = zip(("lower", "upper"), answers.intervals().T, strict=True)
    return [("prediction", answers.predictions()), *(ends if level is not None else ())]


def to_frame(ids: list[pd.Index], numbers: list[tuple[str, Any]]) -> pd.DataFrame:
    """A mode may be called "prediction" or "score" too, so the names need not differ."""
    names, columns = zip(*((index.name, index) for index in ids), *numbers, strict=True)
    return pd.DataFrame(dict(enumerate(columns))).set_axis(list(names), axis=1)
