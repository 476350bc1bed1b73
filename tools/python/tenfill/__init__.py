"""Completion of tensors, and a sparse classifier under hinge loss."""

from . import _core
from ._complete import complete
from ._completer import Completer
from ._core import DeviceError, InputError, devices
from ._estimator import FilePath
from ._hinge import HingeClassifier

__all__ = [
    "Completer",
    "DeviceError",
    "HingeClassifier",
    "InputError",
    "complete",
    "devices",
    "load",
]
__version__ = _core.version


def load(path: FilePath) -> Completer | HingeClassifier:
    """Opens a model that an estimator or the command line saved."""
    if _core.saved_kind(path) == "hinge":
        return HingeClassifier.load(path)
    return Completer.load(path)
