"""The data of the peer benchmark: fixed splits of entries, and arrays with gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from pyarrow import csv

Array = Any

SPLITS = (
    "birmingham_parking",
    "douban",
    "hangzhou_metro",
    "hflights_airtime",
    "movietweetings",
    "wsdream10",
    "wsdream",
)
BY_MAE = ("aqi36", "beijing", "etth1")  # As in the papers on them.
HOURLY = ("aqi36", "beijing", "chicago", "etth1")
FOLDED = ("birmingham", "hangzhou")  # Their last two axes are the day and the slot.


@dataclass
class Entries:
    cells: Array  # A row for each axis.
    values: Array


def read_entries(*paths: Path) -> Entries:
    options = csv.ReadOptions(autogenerate_column_names=True), csv.ParseOptions(delimiter=" ")
    tables = [[column.to_numpy() for column in csv.read_csv(path, *options)] for path in paths]
    *ids, values = (np.concatenate(columns) for columns in zip(*tables, strict=True))
    return Entries(np.stack(ids) - 1, values.astype(np.float32))


def entries_of(array: Array) -> Entries:
    cells = np.nonzero(~np.isnan(array))
    return Entries(np.stack(cells), array[cells].astype(np.float32))


@dataclass
class Case:
    """`name` is one of SPLITS, or DATA.GAPS for the mask GAPS_hidden of gaps/DATA.npz."""

    folder: Path
    name: str

    @property
    def is_split(self) -> bool:
        return self.name in SPLITS

    @property
    def is_folded(self) -> bool:
        return self.name.startswith(FOLDED)

    @property
    def is_hourly(self) -> bool:
        return self.name.startswith(HOURLY)

    @property
    def metric(self) -> str:
        return "MAE" if self.name.startswith(BY_MAE) else "RMSE"

    def file(self, part: str) -> Path:
        return self.folder / f"{self.name}.{part}.tns"

    @cached_property
    def arrays(self) -> dict[str, Array]:
        data, gaps = self.name.split(".")
        arrays = dict(np.load(self.folder / "gaps" / f"{data}.npz"))
        return arrays | {"hidden": arrays[f"{gaps}_hidden"]}

    @cached_property
    def given(self) -> Entries:
        if self.is_split:
            return read_entries(self.file("train"), self.file("valid"))
        return entries_of(np.where(self.arrays["hidden"], np.nan, self.arrays["values"]))

    @cached_property
    def scored(self) -> Entries:
        if self.is_split:
            return read_entries(self.file("test"))
        is_scored = self.arrays["hidden"] & self.arrays.get("scored", True)
        return entries_of(np.where(is_scored, self.arrays["values"], np.nan))

    @cached_property
    def shape(self) -> tuple[int, ...]:
        if not self.is_split:
            return tuple(self.arrays["values"].shape)
        return tuple(np.maximum(self.given.cells.max(1), self.scored.cells.max(1)) + 1)

    @property
    def spread(self) -> Array | None:
        return None if self.is_split else self.arrays.get("spread")

    def read(self) -> None:
        """So that no later call waits for a file."""
        _ = self.given, self.scored, self.shape

    def dense(self) -> Array:
        array = np.full(self.shape, np.nan, np.float32)
        array[tuple(self.given.cells)] = self.given.values
        return array

    def error(self, predictions: Array) -> float:
        """Where variables have different units, each error is in its variable's spread."""
        errors = np.abs(predictions.astype(float) - self.scored.values)
        if self.spread is not None:
            errors /= np.broadcast_to(self.spread, self.shape)[tuple(self.scored.cells)]
        return float(errors.mean() if self.metric == "MAE" else np.sqrt(np.mean(errors**2)))


def case_names(folder: Path) -> Iterator[str]:
    yield from (name for name in SPLITS if Case(folder, name).file("train").exists())
    for path in sorted((folder / "gaps").glob("*.npz")):
        masks = (key for key in np.load(path) if key.endswith("_hidden"))
        yield from (f"{path.stem}.{key.removesuffix('_hidden')}" for key in masks)
