"""Fills an empty Numba cache by using smvgen, and fails if that leaves a kernel uncompiled."""

import gc
import os
import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import smvgen
from smvgen import kernels
from smvgen.geometry.space import METRICS
from smvgen.recorders import ALGORITHMS, build_estimator, takes_k

CLUSTERS = 4


def blobs(objects: int, features: int) -> Any:
    random = np.random.default_rng(0)
    centres = 4 * random.normal(size=(CLUSTERS, features))
    return centres[random.integers(CLUSTERS, size=objects)] + random.normal(
        size=(objects, features)
    )


def tables() -> Iterator[Any]:
    """Size, width, ties and precision each decide which code a job reaches."""
    yield blobs(30_000, 3)
    yield blobs(30_000, 2).round()
    yield blobs(3_000, 128).astype(np.float32)


def verify(algorithm: str, features: Any, k: int) -> Any:
    estimator, _ = build_estimator(algorithm, features, k if takes_k(algorithm) else None, 0, {})
    return smvgen.verify(estimator, features, engine="explicit")


def exercise() -> None:
    small = blobs(1_000, 3)
    for algorithm in ALGORITHMS:
        labels = verify(algorithm, small, CLUSTERS).labels
    for metric in METRICS:
        features = cdist(small, small) if metric == "precomputed" else small
        smvgen.check(smvgen.Trace.from_labels([labels], features, metric=metric), engine="explicit")
    for features in tables():
        smvgen.PreClustering(random_state=0).fit(features)
        for k in (CLUSTERS - 1, CLUSTERS + 1):
            verify("kmeans", features, k)
    # Many clusters in noise take many iterations to settle.
    noise = np.random.default_rng(0).random((50_000, 3))
    for precision in (np.float64, np.float32):
        smvgen.record(KMeans(250, tol=0, random_state=0), noise.astype(precision))


def all_kernels() -> list[kernels.Kernel[..., Any]]:
    for module in pkgutil.walk_packages(smvgen.__path__, "smvgen."):
        # The worker belongs to another Python.
        if not module.name.startswith(("smvgen.__main__", "smvgen.engines.worker.")):
            import_module(module.name)
    return [found for found in gc.get_objects() if isinstance(found, kernels.Kernel)]


def is_compiled(kernel: Any) -> bool:
    """From an empty cache, a kernel that only other kernels call is compiled along with them."""
    return bool(kernel.compiled.signatures)


def main() -> None:
    Path(os.environ["NUMBA_CACHE_DIR"]).mkdir()
    kernels.INTERPRETED_STEPS = -1  # so that no job is too small to compile for
    found = all_kernels()
    exercise()
    if missed := [kernel.function for kernel in found if not is_compiled(kernel)]:
        names = ", ".join(f"{function.__module__}.{function.__name__}" for function in missed)
        sys.exit(f"Never compiled: {names}. Add a job to exercise() in {__file__}.")
    print(f"Compiled all {len(found)} kernels.")


if __name__ == "__main__":
    main()
