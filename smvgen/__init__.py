"""Tells you whether to trust a clustering, and why not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from smvgen.errors import EngineError, InputError, SmvgenError
from smvgen.progress import show_progress
from smvgen.version import __version__

if TYPE_CHECKING:
    from smvgen.algorithms import SOM, FuzzyCMeans, Louvain, PreClustering
    from smvgen.api.checking import check, verify
    from smvgen.api.comparing import Comparison, compare
    from smvgen.api.loading import load
    from smvgen.api.manual import check_edited, explain
    from smvgen.api.modelling import to_smv
    from smvgen.api.rechecking import recheck
    from smvgen.api.report import Report
    from smvgen.api.scoring import scorer, trust_score
    from smvgen.api.timeline import Timeline
    from smvgen.api.tracking import track
    from smvgen.indices import dunn_score, index_curves
    from smvgen.model.propositions import Index
    from smvgen.recorders import record, register_recorder
    from smvgen.tables import read_table
    from smvgen.traces import Trace

__all__ = [
    "SOM",
    "Comparison",
    "EngineError",
    "FuzzyCMeans",
    "Index",
    "InputError",
    "Louvain",
    "PreClustering",
    "Report",
    "SmvgenError",
    "Timeline",
    "Trace",
    "__version__",
    "check",
    "check_edited",
    "compare",
    "dunn_score",
    "explain",
    "index_curves",
    "load",
    "read_table",
    "recheck",
    "record",
    "register_recorder",
    "scorer",
    "show_progress",
    "to_smv",
    "track",
    "trust_score",
    "verify",
]

# Imported on first use, so that `smvgen --help` does not wait for NumPy and scikit-learn.
_HOMES = {
    "algorithms": ("SOM", "FuzzyCMeans", "Louvain", "PreClustering"),
    "api.checking": ("check", "verify"),
    "api.comparing": ("Comparison", "compare"),
    "api.loading": ("load",),
    "api.manual": ("check_edited", "explain"),
    "api.modelling": ("to_smv",),
    "api.rechecking": ("recheck",),
    "api.report": ("Report",),
    "api.scoring": ("scorer", "trust_score"),
    "api.timeline": ("Timeline",),
    "api.tracking": ("track",),
    "indices": ("dunn_score", "index_curves"),
    "model.propositions": ("Index",),
    "recorders": ("record", "register_recorder"),
    "tables": ("read_table",),
    "traces": ("Trace",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"smvgen.{module}"), name)
    raise AttributeError(f"module 'smvgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
