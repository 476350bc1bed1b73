from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

_T = TypeVar("_T")
_Path: TypeAlias = str | PathLike[str]
_Settings: TypeAlias = dict[str, Any]
_Integers: TypeAlias = NDArray[np.int64]
_Callback: TypeAlias = Callable[[dict[str, Any]], object]

version: str
max_modes: int

class InputError(ValueError): ...
class DeviceError(RuntimeError): ...
class Queries: ...

class Schema:
    id_names: list[str]
    value_name: str
    time_mode: int | None
    bin_seconds: int

class Tensor:
    schema: Schema
    @staticmethod
    def of_slices(
        shape: Sequence[int], slice: Callable[[int], NDArray[np.float64]], settings: _Settings, /
    ) -> Tensor: ...
    def label_times(self, mode: int, ticks: _Integers, ticks_per_second: int, /) -> None: ...

class Model:
    labels: list[list[str]]
    schema: Schema
    time_mode: int | None
    is_plain: bool
    is_kruskal: bool
    meta: str
    @staticmethod
    def load(path: _Path, /) -> Model: ...
    def save(self, path: _Path, /) -> None: ...
    def queries(self, places: NDArray[np.uint32], /) -> Queries: ...
    def plain(self, threads: int, /) -> Model: ...
    def arrays(self) -> dict[str, NDArray[np.float32]]: ...
    def components(self) -> tuple[NDArray[np.float64], list[NDArray[np.float32]]]: ...
    def write_ktensor(self, path: _Path, /) -> Path: ...

class ReadyModel:
    def __init__(self, model: Model, may_use_gpu: bool, gpu: int, /) -> None: ...

class Answers:
    unknown: int
    def labels(self, mode: int, /) -> list[str]: ...
    def cells(self) -> NDArray[np.uint32]: ...
    def predictions(self) -> NDArray[np.float32]: ...
    def known(self) -> NDArray[np.uint8]: ...
    def intervals(self) -> NDArray[np.float32]: ...

class Anomalies:
    expected: Answers
    def values(self) -> NDArray[np.float32]: ...
    def scores(self) -> NDArray[np.float32]: ...

class TableBuilder:
    schema: Schema
    @staticmethod
    def make(
        rows: int,
        samples: Sequence[tuple[str, Sequence[str], bool]],
        value_name: str,
        settings: _Settings,
        like: Schema | None,
    ) -> TableBuilder: ...
    def set_values(self, first: int, values: NDArray[np.float64], /) -> None: ...
    def set_ids(self, mode: int, codes: _Integers, spellings: Sequence[str], /) -> None: ...
    def set_texts(self, mode: int, starts: _Integers, utf8: NDArray[np.uint8], /) -> None: ...
    def set_integers(self, mode: int, ids: _Integers, /) -> None: ...
    def set_times(
        self, mode: int, clock: _Integers, utc: _Integers, ticks_per_second: int, /
    ) -> None: ...
    def take_tensor(self) -> Tensor: ...
    def take_queries(self) -> Queries: ...

class Examples:
    @staticmethod
    def make(
        features: NDArray[np.uint64],
        labels: NDArray[np.float64],
        starts: NDArray[np.uint64],
        columns: NDArray[np.uint32],
        values: NDArray[np.float64],
        /,
    ) -> Examples: ...

class HingeModel:
    classes: list[float]
    intercept: float
    meta: str
    @staticmethod
    def load(path: _Path, /) -> HingeModel: ...
    def save(self, path: _Path, /) -> None: ...
    def features(self) -> NDArray[np.uint64]: ...
    def weights(self) -> NDArray[np.float64]: ...

def saved_kind(path: _Path, /) -> str: ...
def devices() -> list[dict[str, Any]]: ...
def while_device_starts(settings: _Settings, entries: int, work: Callable[[], _T], /) -> _T: ...
def fit(
    tensor: Tensor,
    valid: Tensor | None,
    start: Model | None,
    settings: _Settings,
    on_round: _Callback | None,
    on_candidate: Callable[[str], object] | None,
    page: _Path | None,
) -> tuple[Model, str, list[str]]: ...
def answer(
    model: ReadyModel, queries: Queries, level: float | None, threads: int, /
) -> Answers: ...
def forecast(model: ReadyModel, steps: int, level: float | None, threads: int, /) -> Answers: ...
def rank(
    model: ReadyModel,
    ids: Sequence[str],
    mode: int,
    count: int,
    highest: bool,
    only_unseen: bool,
    level: float | None,
    threads: int,
    /,
) -> Answers: ...
def anomalies(
    model: ReadyModel, entries: Tensor | None, count: int, level: float, threads: int, /
) -> Anomalies: ...
def fit_hinge(
    examples: Examples, settings: _Settings, on_round: _Callback | None
) -> tuple[HingeModel, str]: ...
