"""Reads scalers and projections."""

from typing import Any

import numpy as np

from weft.importers.sklearn.features import Features
from weft.importers.sklearn.functions import clip
from weft.importers.sklearn.readers import Reader


def _write_standard(scaler: Any, features: Features) -> None:
    if scaler.with_mean:
        features.shift(-scaler.mean_)
    if scaler.with_std:
        features.scale(1 / scaler.scale_.astype(float))


def _write_robust(scaler: Any, features: Features) -> None:
    if scaler.with_centering:
        features.shift(-scaler.center_)
    if scaler.with_scaling:
        features.scale(1 / scaler.scale_.astype(float))


def _write_min_max(scaler: Any, features: Features) -> None:
    features.scale(scaler.scale_)
    features.shift(scaler.min_)
    if scaler.clip:
        features.apply(clip(*scaler.feature_range))


def _write_max_abs(scaler: Any, features: Features) -> None:
    features.scale(1 / scaler.scale_.astype(float))
    if getattr(scaler, "clip", False):
        features.apply(clip(-1, 1))


def _write_pca(pca: Any, features: Features) -> None:
    features.shift(-pca.mean_)
    features.multiply(pca.components_.T)
    if pca.whiten:
        deviations = np.sqrt(pca.explained_variance_)
        features.scale(1 / np.maximum(deviations, np.finfo(deviations.dtype).eps))


def _write_svd(svd: Any, features: Features) -> None:
    features.multiply(svd.components_.T)


READERS = {
    "StandardScaler": Reader(_write_standard),
    "RobustScaler": Reader(_write_robust),
    "MinMaxScaler": Reader(_write_min_max),
    "MaxAbsScaler": Reader(_write_max_abs),
    "PCA": Reader(_write_pca),
    "IncrementalPCA": Reader(_write_pca),
    "TruncatedSVD": Reader(_write_svd),
}
