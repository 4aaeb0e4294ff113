"""Recognizes what `weft.compile` was given, and has the right importer read it."""

import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from weft import _core
from weft.arrays import Array, trim
from weft.errors import Error
from weft.importers import Imported

Kind = Literal["mlir", "onnx", "sklearn", "torch"]

PICKLES = (".joblib", ".pickle", ".pkl", ".pt", ".pth", ".safetensors")


def is_instance(model: Any, module: str, name: str) -> bool:
    """As `isinstance`. A framework that is not yet imported has no instances."""
    return isinstance(model, getattr(sys.modules.get(module), name, ()))


def is_mlir_text(model: Any) -> bool:
    return isinstance(model, str) and "func.func" in model and "{" in model


def find_kind(model: Any) -> Kind:
    if is_mlir_text(model):
        return "mlir"
    if isinstance(model, str | os.PathLike):
        suffix = Path(model).suffix.lower()
        if suffix in PICKLES:
            raise Error(f"load the model from {str(model)!r} first, and pass that")
        return "onnx" if suffix == ".onnx" else "mlir"
    if is_instance(model, "onnx", "ModelProto"):
        return "onnx"
    if is_instance(model, "sklearn.base", "BaseEstimator"):
        return "sklearn"
    if callable(model) and not isinstance(model, type):
        return "torch"
    raise Error(
        "expected a PyTorch module or function, an ONNX model or path, a scikit-learn "
        f"estimator, or MLIR text or its path, not {type(model).__name__}"
    )


def read_mlir(model: Any) -> _core.Source:
    if is_mlir_text(model):
        return _core.Source.from_text(model, "<source>")
    return _core.Source.from_file(model)


def get_fitted_columns(kind: Kind, model: Any) -> list[str]:
    """The names of the columns that an estimator was fitted on, if it has any."""
    if kind != "sklearn":
        return []
    from weft.importers.sklearn.steps import get_feature_names

    return trim(get_feature_names(model))


def make_source(imported: Imported) -> _core.Source:
    source = _core.Source.from_text(imported.mlir, "<model>")
    for name, blob in imported.blobs.items():
        source.add_blob(name, np.ravel(blob).view(np.uint8))
    return source


def import_model(
    kind: Kind,
    model: Any,
    samples: Sequence[Array],
    public: Collection[int],
    batch: int,
) -> Imported:
    # An importer needs its framework, so it is imported only when it is used.
    if kind == "sklearn":
        from weft.importers.sklearn import import_estimator

        if len(samples) != 1 or public or samples[0].ndim != 2:
            raise Error("a scikit-learn estimator takes one table of rows and columns")
        return import_estimator(model, samples[0].astype(np.float64), batch)

    if kind == "onnx":
        from weft.importers.onnx import import_onnx

        return import_onnx(model, samples, public, batch)
    from weft.importers.pytorch import import_module

    return import_module(model, samples, public, batch)
