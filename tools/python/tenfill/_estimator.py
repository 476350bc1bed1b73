"""What the two estimators share: settings, messages, progress and pickling."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

FilePath = str | os.PathLike[str]
Callback = Callable[[dict[str, Any]], object]


class Progress:
    """One line on standard error, rewritten in place and erased at the end."""

    PAUSE_SECONDS = 0.1

    def __init__(self, verbose: bool | None) -> None:
        interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.shown = interactive if verbose is None else verbose
        self._width, self._next_time = 0, 0.0

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print("\r" + " " * self._width, end="\r", file=sys.stderr, flush=True)

    def show(self, text: str) -> None:
        if self.shown and time.monotonic() >= self._next_time:
            print("\r" + text.ljust(self._width), end="", file=sys.stderr, flush=True)
            self._width = max(self._width, len(text))
            self._next_time = time.monotonic() + self.PAUSE_SECONDS

    def on_round(
        self, describe: Callable[[dict[str, Any]], str], callback: Callback | None
    ) -> Callback | None:
        """Nothing if no one is listening, so that the fit need not wait for the GIL."""

        def report(state: dict[str, Any]) -> object:
            self.show(describe(state))
            return callback is not None and callback(state)

        return report if self.shown or callback is not None else None


class Estimator(BaseEstimator):
    _model: Any
    _model_type: Any

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def save(self, path: FilePath) -> None:
        """Writes the model file of the command line. An older file stays whole until then."""
        check_is_fitted(self)
        self._model.save(path)

    def _settings(self) -> dict[str, Any]:
        settings = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.get_params().items()
        }
        if not isinstance(seed := settings["random_state"], int):
            settings["random_state"] = int(check_random_state(seed).randint(2**31))
        return settings

    # A pickle holds the bytes of the model file, which later releases still open.

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                self.save(path := Path(folder, "model.npz"))
                state["_model"] = path.read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A parameter that is newer than the pickle takes its default.
        super().__setstate__(type(self)().get_params() | state)
        if "_model" in state:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "model.npz")).write_bytes(state["_model"])
                self._model = self._model_type.load(path)
