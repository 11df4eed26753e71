"""Estimator and data -> Trace, with one file for each algorithm."""

from smvgen.recorders.catalogue import ALGORITHMS, build_estimator, takes_k
from smvgen.recorders.recording import record
from smvgen.recorders.registry import register_recorder
from smvgen.recorders.seeds import reseeded

__all__ = ["ALGORITHMS", "build_estimator", "record", "register_recorder", "reseeded", "takes_k"]
