"""How a fitted clusterer divides the space, as arrays that can be stored."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen.arrays import NOISE
from smvgen.geometry.blocks import chunks, dense
from smvgen.geometry.centres import highest, nearest
from smvgen.geometry.space import Space
from smvgen.profiles.nearest import BLOCK, Landmarks

Arrays = Mapping[str, NDArray[Any]]
Labeller = Callable[[Any], NDArray[Any]]
"""Features -> the clusterer's own labels."""


def regions_of(clusterer: Any) -> Arrays:
    """Empty if the clusterer does not show them. A caller must check them against its labels."""
    fitted = getattr(clusterer, "__dict__", {})
    if "_bisecting_tree" in fitted:
        return _bisections(clusterer)
    if "subcluster_centers_" in fitted:
        return {"centres": clusterer.subcluster_centers_, "labels": clusterer.subcluster_labels_}
    if "cluster_centers_" in fitted and hasattr(clusterer, "predict"):
        centres = dense(clusterer.cluster_centers_)
        return {"centres": centres, "labels": np.arange(len(centres))}
    if "precisions_cholesky_" in fitted and "weight_concentration_" not in fitted:
        return _gaussians(clusterer)
    if "core_sample_indices_" in fitted and hasattr(clusterer, "eps"):
        cores = clusterer.core_sample_indices_
        return {"cores": cores, "labels": clusterer.labels_[cores], "eps": np.array(clusterer.eps)}
    return {}


def labeller_for(regions: Arrays, space: Space) -> tuple[Labeller, str]:
    """The function, and how it decides, in words that follow "A new row goes to"."""
    if "children" in regions:
        return lambda features: _by_bisections(regions, features), "the nearer half of each split"
    if "centres" in regions:
        centres = regions["centres"].astype(np.float64)
        return lambda rows: regions["labels"][nearest(rows, centres)], "the nearest centre"
    if "roots" in regions:
        return lambda features: _by_gaussians(regions, features), "the likeliest component"
    cores = Landmarks(space, regions["cores"])
    return lambda rows: _by_cores(regions, cores, rows), "the nearest core object within eps"


def _bisections(clusterer: Any) -> Arrays:
    nodes, children = [clusterer._bisecting_tree], []
    for node in nodes:
        halves = [node.left, node.right] if node.left else []
        children.append(len(nodes) if halves else 0)
        nodes += halves
    return {
        "children": np.array(children),
        "centres": np.array([node.center for node in nodes]) + getattr(clusterer, "_X_mean", 0),
        "labels": np.array([NOISE if node.left else node.label for node in nodes]),
    }


def _by_bisections(regions: Arrays, features: Any) -> NDArray[Any]:
    """A node's two children stand side by side, after it. A leaf has 0 for the first."""
    nodes = np.zeros(features.shape[0], np.intp)
    waiting = {0: np.arange(len(nodes))}
    for node, first in enumerate(regions["children"].tolist()):
        rows = waiting.pop(node)
        if first:
            halves = regions["centres"][first : first + 2].astype(np.float64)
            second = nearest(features[rows] if node else features, halves) == 1
            waiting |= {first: rows[~second], first + 1: rows[second]}
        else:
            nodes[rows] = node
    return regions["labels"][nodes]


def _gaussians(mixture: Any) -> Arrays:
    """The roots of the precisions are matrices, or their diagonals where that is all there is."""
    means, roots = mixture.means_, mixture.precisions_cholesky_
    if mixture.covariance_type == "tied":
        roots = np.repeat(roots[None], len(means), axis=0)
    elif mixture.covariance_type == "spherical":
        roots = np.repeat(roots[:, None], means.shape[1], axis=1)
    diagonals = roots.diagonal(axis1=1, axis2=2) if roots.ndim == 3 else roots
    peaks = np.log(mixture.weights_) + np.log(diagonals).sum(axis=1)
    return {"means": means, "roots": roots, "peaks": peaks}


def _by_gaussians(regions: Arrays, features: Any) -> NDArray[Any]:
    labels = np.empty(features.shape[0], np.intp)
    for block in chunks(len(labels), max(BLOCK // features.shape[1], 256)):
        rows, squares = dense(features[block]), []
        for mean, root in zip(regions["means"], regions["roots"], strict=True):
            white = (rows - mean) @ root if root.ndim == 2 else (rows - mean) * root
            squares.append(np.einsum("ij,ij->i", white, white))
        labels[block] = highest(regions["peaks"][:, None] - np.array(squares) / 2)
    return labels


def _by_cores(regions: Arrays, cores: Landmarks, features: Any) -> NDArray[Any]:
    if not len(cores.rows):
        return np.full(features.shape[0], NOISE)
    closest, distances = cores.nearest(features)
    labels = regions["labels"][np.searchsorted(cores.rows, closest)]
    return np.where(distances <= regions["eps"], labels, NOISE)
