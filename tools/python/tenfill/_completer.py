"""The tensor model as a scikit-learn regressor."""

import json
import threading
import warnings
from collections.abc import Callable
from operator import length_hint
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_is_fitted

from . import _core, _tables
from ._answers import ids_of, numbers_of, to_frame, whole_number
from ._columns import spelling
from ._estimator import Callback, Estimator, FilePath, Progress


def describe_round(point: dict[str, Any]) -> str:
    valid = "" if point["valid_rmse"] is None else f", {point['valid_rmse']:.5g} validation"
    return f"Iteration {point['iteration']}: RMSE {point['train_rmse']:.5g} training{valid}"


def cautions_in(report: dict[str, Any]) -> list[str]:
    """What the command line's summary would point out."""
    cautions = []
    if wild := report["wild_values"]:
        more = f", and {len(wild) - 1} more like it" if len(wild) > 1 else ""
        cautions.append(
            f"{wild[0]['value']:g} at {', '.join(wild[0]['ids'])} is far from the other values, "
            f"so the factors ignore it{more}"
        )
    if report["members"][0]["model"] == "means" and not report["correction"]:
        cautions.append("the model predicts only means, since factors did worse on validation")
    return cautions


class Completer(RegressorMixin, Estimator):
    """Predicts a value from one to eight ids, such as a user, a service and a time.

    The parameters are the options of `tenfill train`; docs/python.md lists them. What is "auto" or
    None is chosen on a `validation_fraction` of the rows, which a short refit then takes in.

    Attributes:
        factors_: The arrays of the model file by name: "U", "V", "W", "A", "B", "C", "a", "b", "c".
            Only those of a plain model give its predictions by themselves.
        labels_: For each mode, the id of each row.
        history_: A dict for each round of the fit.
        report_: What `tenfill train --json` prints; for a loaded model, its meta.
    """

    _model: _core.Model
    _model_type = _core.Model

    def __init__(
        self,
        rank: int | str | None = "auto",
        device: str = "auto",
        *,
        model: str = "auto",
        solver: str = "auto",
        loss: str | None = None,
        weights: str = "auto",
        bias: bool = True,
        regularization: float | None = None,
        momentum: float | None = None,
        max_iter: int = 1000,
        tol: float | None = None,
        max_seconds: float | None = None,
        validation_fraction: float = 0.1,
        holdout: str | None = None,
        run_length: int | None = None,
        refit: bool = True,
        bounds: tuple[float | None, float | None] | None = None,
        factors_only: bool = False,
        signed: bool = False,
        bin: str | None = None,
        dates: str = "auto",
        time: str | None = None,
        zone: str | None = None,
        ids: str = "auto",
        merge: str | None = None,
        warm_start: bool = False,
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool | None = None,
    ) -> None:
        self.rank = rank
        self.device = device
        self.model = model
        self.solver = solver
        self.loss = loss
        self.weights = weights
        self.bias = bias
        self.regularization = regularization
        self.momentum = momentum
        self.max_iter = max_iter
        self.tol = tol
        self.max_seconds = max_seconds
        self.validation_fraction = validation_fraction
        self.holdout = holdout
        self.run_length = run_length
        self.refit = refit
        self.bounds = bounds
        self.factors_only = factors_only
        self.signed = signed
        self.bin = bin
        self.dates = dates
        self.time = time
        self.zone = zone
        self.ids = ids
        self.merge = merge
        self.warm_start = warm_start
        self.threads = threads
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def load(cls, path: FilePath) -> "Completer":
        model = _core.Model.load(path)
        completer = cls()
        if model.is_plain:
            terms = model.arrays()
            rank = max(array.shape[1] for array in terms.values() if array.ndim == 2)
            completer.set_params(rank=rank, bias="a" in terms)
        completer._adopt(model, json.loads(model.meta))
        return completer

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        validation: tuple[Any, Any] | None = None,
        callback: Callback | None = None,
        report: FilePath | None = None,
    ) -> "Completer":
        """Rows whose y is NaN are left out, and repeats of a cell are merged.

        Args:
            X: One to eight columns of ids, from NumPy, pandas, Polars or Arrow.
            y: A value for each row.
            validation: Other X and y, which tune and stop the fit and never train.
            callback: Gets each round of the history. If it returns True, the fit ends with the
                best model so far.
            report: Where to write an HTML page on how good the filled values are.
        """
        return self._fit_table(X, y, self.warm_start, validation, callback, report)

    def partial_fit(self, X: Any, y: Any) -> "Completer":
        """Adds the rows to those of earlier calls, at a cost that follows their number.

        A cell that is given again takes the new value. The first call is a plain `fit`.
        """
        return self._fit_table(X, y, goes_on=True)

    def predict(self, X: Any) -> NDArray[np.float32]:
        """A later time is forecast. Other ids that training did not see give a warning."""
        return self._warn_of_unknown(self._answer(X)).predictions()

    def predict_interval(self, X: Any, level: float = 0.9) -> NDArray[np.float32]:
        """For each row, the lower and the upper end of where that share of such values lie."""
        return self._warn_of_unknown(self._answer(X, level)).intervals()

    def known(self, X: Any) -> NDArray[np.bool_]:
        """For each row, whether training saw all its ids."""
        return self._answer(X).known().view(np.bool_)

    def forecast(self, steps: int = 1, *, level: float | None = None) -> pd.DataFrame:
        """A row for each observed series and each of the next slices.

        It has the ids and `prediction` and, with a level such as 0.9, `lower` and `upper`.
        """
        check_is_fitted(self)
        steps = whole_number("steps", steps)
        answers = _core.forecast(self._ready, steps, level, self.threads or 0)
        return to_frame(ids_of(answers, self._model.schema.id_names), numbers_of(answers, level))

    def anomalies(
        self, X: Any = None, y: Any = None, *, k: int = 20, level: float = 0.9
    ) -> pd.DataFrame:
        """The k least expected values, each judged without itself, with the highest score first.

        They are among the rows that trained the model, or among X and y, which leave it unchanged.
        A score above 1 is outside the interval from `lower` to `upper`.
        """
        check_is_fitted(self)
        schema = self._model.schema
        if (X is None) != (y is None):
            raise _core.InputError("anomalies needs both X and y, or neither")
        # A value such as -1 or 9999 is just what is being looked for.
        settings = self._settings() | {"signed": True}
        entries = None if X is None else _tables.to_tensor(X, y, settings, schema)
        k = whole_number("k", k)
        found = _core.anomalies(self._ready, entries, k, level, self.threads or 0)
        values = (schema.value_name or "value", found.values())
        numbers = [values, *numbers_of(found.expected, level), ("score", found.scores())]
        return to_frame(ids_of(found.expected, schema.id_names), numbers)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² over the rows that have a value."""
        predicted = self.predict(X)
        values = _tables.to_values(y, len(predicted)).to_numpy(np.float64, na_value=np.nan)
        given = ~np.isnan(values)
        weights = None if sample_weight is None else np.asarray(sample_weight)[given]
        return float(r2_score(values[given], predicted[given], sample_weight=weights))

    def top(
        self,
        *ids: object,
        k: int = 10,
        highest: bool = False,
        unseen: bool = False,
        level: float | None = None,
        **named: object,
    ) -> Any:
        """The k lowest or highest predictions along one mode, as a Series indexed by its ids.

        Fix all other modes by position, `top("ann", None, "latest")`, or by the names of X's
        columns, `top(user="ann", time="next")`. "latest" is the last trained time, and "next" the
        slice after it. "each" ranks for every id of a mode, which becomes a level of the index.
        `unseen` leaves out what was observed. With a `level`, the result is a DataFrame that also
        has `lower` and `upper`.
        """
        check_is_fitted(self)
        names = self._model.schema.id_names
        # A column may have the name of one of the options.
        if "level" in names and level is not None:
            named["level"], level = level, None
        if "time" in named and "time" not in names and self._model.time_mode is not None:
            names[self._model.time_mode] = "time"
        if unknown := set(named) - set(names):
            raise _core.InputError(f"the model has the columns {names}, not {sorted(unknown)}")
        fixed = [*ids, *(named.pop(name, None) for name in names[len(ids) :])]
        free = [mode for mode, value in enumerate(fixed) if value is None]
        if named or len(fixed) != len(names) or len(free) != 1 or k < 0:
            raise _core.InputError("top needs one id in each mode but one, and k from 0")
        texts = [spelling(value) for value in fixed]
        answers = _core.rank(
            self._ready, texts, free[0], k, bool(highest), bool(unseen), level, self.threads or 0
        )
        places = answers.cells()
        each = [n for n, text in enumerate(texts) if text == "each" not in self.labels_[n]]
        index = self.labels_[free[0]][places[:, free[0]]]
        if each:
            outer = ids_of(answers, self._model.schema.id_names)
            index = pd.MultiIndex.from_arrays([*(outer[n] for n in each), index])
        frame = pd.DataFrame(dict(numbers_of(answers, level)), index)
        return frame["prediction"] if level is None else frame

    def to_tensorly(self) -> Any:
        """The model as a TensorLy CPTensor, whose rows follow `labels_`.

        Its columns have the length 1, and its weights fall. Biases and pairwise factors become
        further components, which are constant in the other modes. If the
        model is more than its factors, plain ones are fitted to its data, with a warning.
        """
        import tensorly

        weights, factors = self._plain_model().components()
        return tensorly.cp_tensor.CPTensor(
            (tensorly.tensor(weights), [tensorly.tensor(factor) for factor in factors])
        )

    def save_ktensor(self, path: FilePath) -> Path:
        """Writes those components as `ktensor` text, and returns the file that lists the ids."""
        return self._plain_model().write_ktensor(path)

    @property
    def factors_(self) -> dict[str, NDArray[np.float32]]:
        check_is_fitted(self)
        return self._model.arrays()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: part for name, part in state.items() if name not in ("_ready", "_fitting")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            self._make_ready()

    def _make_ready(self) -> None:
        """A model that was fitted on a GPU also answers where there is none."""
        kind, _, number = str(self.device).partition(":")
        gpu = int(number) if number.isdecimal() else 0
        self._ready = _core.ReadyModel(self._model, kind != "cpu", gpu)

    def _answer(self, X: Any, level: float | None = None) -> _core.Answers:
        check_is_fitted(self)
        queries = _tables.to_queries(X, self._model.schema, self.threads)
        return _core.answer(self._ready, queries, level, self.threads or 0)

    @staticmethod
    def _warn_of_unknown(answers: _core.Answers) -> _core.Answers:
        if answers.unknown:
            warnings.warn(
                f"{answers.unknown} of {len(answers.known())} rows have an unknown id, which takes "
                "its mode's mean row unless it is a time between trained ones; see known(X)",
                stacklevel=3,
            )
        return answers

    def _plain_model(self) -> _core.Model:
        check_is_fitted(self)
        if self._model.is_kruskal:
            return self._model
        plain = self._model.plain(self.threads or 0)
        warnings.warn(
            "the model is more than its factors, so a plain one was made in its place; "
            "their predictions differ",
            stacklevel=3,
        )
        return plain

    def _fit_table(
        self,
        X: Any,
        y: Any,
        goes_on: bool,
        validation: tuple[Any, Any] | None = None,
        callback: Callback | None = None,
        page: FilePath | None = None,
    ) -> "Completer":
        def read(settings: dict[str, Any]) -> tuple[_core.Tensor, _core.Tensor | None]:
            tensor = _tables.to_tensor(X, y, settings, start.schema if start else None)
            if validation is None:
                return tensor, None
            return tensor, _tables.to_tensor(*validation, settings | {"time": None}, tensor.schema)

        # Of two updates that started from the same model, one would be lost.
        with self.__dict__.setdefault("_fitting", threading.RLock()):
            start = self._model if goes_on and self.__sklearn_is_fitted__() else None
            return self._fit(read, length_hint(y), start, callback, page)

    def _fit(
        self,
        read: Callable[[dict[str, Any]], tuple[_core.Tensor, _core.Tensor | None]],
        entries: int,
        start: _core.Model | None,
        callback: Callback | None,
        page: FilePath | None = None,
    ) -> "Completer":
        settings = self._settings()
        kind, _, number = str(self.device).partition(":")
        numbered = kind == "cuda" and number.isdecimal()
        settings |= {"device": kind, "gpu": int(number)} if numbered else {"gpu": None}
        if self.rank == "auto":
            settings["rank"] = None
        if self.bounds is not None:
            if length_hint(self.bounds) != 2:
                raise _core.InputError(f"bounds must be a pair, not {self.bounds!r}")
            settings["lowest"], settings["highest"] = self.bounds
        with Progress(self.verbose) as progress:
            on_round = progress.on_round(describe_round, callback)
            on_candidate = (
                (lambda name: progress.show(f"Trying {name}")) if progress.shown else None
            )
            model, report, cautions = _core.while_device_starts(
                settings,
                entries,
                lambda: _core.fit(*read(settings), start, settings, on_round, on_candidate, page),
            )
        self._adopt(model, json.loads(report))
        cautions += cautions_in(self.report_)
        for caution in cautions:
            warnings.warn(caution, stacklevel=4)
        return self

    def _adopt(self, model: _core.Model, report: dict[str, Any]) -> None:
        names = model.schema.id_names
        self._model = model
        self._make_ready()
        self.history_: list[dict[str, Any]] = report.pop("history", [])
        self.report_ = report
        self.n_iter_ = report.get("iterations", 0)
        self.labels_ = [
            _tables.typed(labels).rename(name or None)
            for labels, name in zip(model.labels, names, strict=True)
        ]
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if all(names):
            self.feature_names_in_ = np.array(names, dtype=object)
