"""The classifier under hinge loss and an L1 constraint."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core
from ._estimator import Callback, Estimator, FilePath, Progress


def to_examples(table: Any, labels: NDArray[np.float64], first_feature: int) -> _core.Examples:
    rows = sparse.csr_array(table)
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    used = np.unique(rows.indices)
    return _core.Examples.make(
        used.astype(np.uint64) + np.uint64(first_feature),
        labels,
        rows.indptr.astype(np.uint64),
        np.searchsorted(used, rows.indices).astype(np.uint32),
        np.ascontiguousarray(rows.data, np.float64),
    )


def describe_state(state: dict[str, Any]) -> str:
    gap = state["objective"] - state["lower_bound"]
    return f"Radius {state['radius']:.3g}, step {state['steps']}: gap {gap:.1e}"


class HingeClassifier(ClassifierMixin, Estimator):
    """Minimises the mean hinge loss of two classes subject to |w|_1 <= radius.

    The parameters are the options of `tenfill hinge train`. Without a radius, it is chosen on
    held-out rows, and an intercept is fitted too. In a model file,
    column 0 of X is feature 1, as in LIBSVM, unless `zero_based`.

    Attributes:
        coef_: The weights, in one row.
        intercept_: In an array of one; 0 if the radius was given.
        classes_: A positive decision value predicts the second.
        report_: What `tenfill hinge train --json` prints; for a loaded model, its meta.
    """

    _model: _core.HingeModel
    _model_type = _core.HingeModel

    def __init__(
        self,
        radius: float | None = None,
        *,
        method: str = "ahb",
        alpha: float | None = None,
        batch_size: int | None = None,
        max_steps: int | None = None,
        gap: float = 1e-3,
        zero_based: bool = False,
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
        verbose: bool | None = None,
    ) -> None:
        self.radius = radius
        self.method = method
        self.alpha = alpha
        self.batch_size = batch_size
        self.max_steps = max_steps
        self.gap = gap
        self.zero_based = zero_based
        self.threads = threads
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def load(cls, path: FilePath, zero_based: bool | None = None) -> "HingeClassifier":
        """By default, `zero_based` is what Python saved, or whether feature 0 has a weight."""
        model = _core.HingeModel.load(path)
        meta = json.loads(model.meta)
        has_zero = 0 in model.features()
        if zero_based is None:
            zero_based = bool(meta.get("zero_based", has_zero))
        if has_zero and not zero_based:
            raise _core.InputError(f"{path}: the model has a feature 0, so it is zero_based")
        classifier = cls(meta.get("radius"), zero_based=zero_based)
        classifier._adopt(model, meta, np.array(meta.get("class_names", model.classes)))
        return classifier

    def fit(self, X: Any, y: Any, *, callback: Callback | None = None) -> "HingeClassifier":
        """X is dense or sparse. If `callback` returns True, the fit ends with the best weights."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        if (kind := type_of_target(y, input_name="y", raise_unknown=True)) != "binary":
            raise _core.InputError(f"Only binary classification is supported, and y is {kind}.")
        classes, places = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise _core.InputError("y has only one class, and two are needed")
        # A model file has numbers for classes, so others are kept beside them in its meta.
        numbers = classes.astype(np.float64) if classes.dtype.kind in "iuf" else np.arange(2.0)
        labels = (numbers if numbers[0] < numbers[1] else np.arange(2.0))[places]
        with Progress(self.verbose) as progress:
            examples = to_examples(X, labels, 0 if self.zero_based else 1)
            on_round = progress.on_round(describe_state, callback)
            model, report = _core.fit_hinge(examples, self._settings(), on_round)
        own = {"zero_based": bool(self.zero_based), "class_names": classes.tolist()}
        model.meta = json.dumps(json.loads(model.meta) | own, default=str)
        self._adopt(model, json.loads(report), classes)
        return self

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """x.w plus the intercept. A loaded model takes any width, with absent columns as 0."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        present = self._columns < X.shape[1]
        sums = X[:, self._columns[present].astype(np.intp)] @ self._model.weights()[present]
        return np.asarray(sums + self._model.intercept)

    def predict(self, X: Any) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(np.intp)])

    @property
    def coef_(self) -> NDArray[np.float64]:
        check_is_fitted(self)
        width = getattr(self, "n_features_in_", int(self._columns.max(initial=0)) + 1)
        weights = np.zeros((1, width))
        weights[0, self._columns] = self._model.weights()
        return weights

    @property
    def intercept_(self) -> NDArray[np.float64]:
        check_is_fitted(self)
        return np.array([self._model.intercept])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        return tags

    def _adopt(
        self, model: _core.HingeModel, report: dict[str, Any], classes: NDArray[Any]
    ) -> None:
        self._model = model
        self._columns = model.features() - np.uint64(0 if self.zero_based else 1)
        self.classes_ = classes
        self.report_ = report
