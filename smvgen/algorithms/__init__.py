"""What scikit-learn lacks, as scikit-learn estimators. Each is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from smvgen.algorithms.fuzzy import FuzzyCMeans
    from smvgen.algorithms.louvain import Louvain
    from smvgen.algorithms.preclustering import PreClustering
    from smvgen.algorithms.som import SOM

__all__ = ["SOM", "FuzzyCMeans", "Louvain", "PreClustering"]
_MODULES = {
    "SOM": "som",
    "FuzzyCMeans": "fuzzy",
    "Louvain": "louvain",
    "PreClustering": "preclustering",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
