"""Exact Dunn and diam over a run, and the indices that they are compared with."""

from smvgen.indices.comparison import THRESHOLDS, Threshold, external_indices, internal_indices
from smvgen.indices.dunn import Curves, curves, dunn_score, index_curves

__all__ = [
    "THRESHOLDS",
    "Curves",
    "Threshold",
    "curves",
    "dunn_score",
    "external_indices",
    "index_curves",
    "internal_indices",
]
