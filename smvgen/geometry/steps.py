"""Smooths away the steps of integer, rounded and one-hot data, which are not gaps.

Such data lies in sheets or piles, so near neighbours agree exactly in some directions. Those
directions are found without looking at columns, and so survive a rotation.
"""

import numpy as np

from smvgen.arrays import Floats, Rows
from smvgen.geometry.neighbours import Graph, neighbours

# A Gaussian of this width, in steps, leaves a ripple too shallow to pass for a gap.
BLUR = 0.4
ROUNDS = 4
EXACTLY = 1e-6


def flat_directions(graph: Graph) -> Floats:
    """(dimensions, flat ones): where the closest third of the points do not differ at all."""
    size = graph.points.shape[1]
    # Many binary columns leave few duplicates, but nearly all distances tie.
    if size > 3 and (np.diff(graph.lengths) < EXACTLY).sum() > 0.8 * graph.lengths.size:
        return np.eye(size)
    rank = min(1, graph.near.shape[1] - 1)
    closest = np.argsort(graph.lengths[:, rank], kind="stable")[: len(graph) // 3]
    offsets = (graph.points[graph.near[closest, : rank + 1]] - graph.points[closest, None]).reshape(
        -1, size
    )
    if len(closest) < 3 * size and offsets.any():
        return np.empty((size, 0))
    spreads, axes = np.linalg.eigh(offsets.T @ offsets / max(len(offsets), 1))
    return np.asarray(axes[:, spreads < 1e-15 + 1e-12 * spreads[-1]])


def without_steps(graph: Graph, labels: Rows) -> Graph:
    """Blur the steps that occur inside clusters, finest first. The same graph if there are none.

    A step that only ever separates clusters stays a gap.
    """
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        flat = flat_directions(graph)
        if not flat.shape[1]:
            break
        blur = _blur(graph.points @ flat, labels)
        if not len(blur):
            break
        graph = Graph.of(graph.points + random.normal(size=(len(graph), len(blur))) @ blur @ flat.T)
    return graph


def _blur(places: Floats, labels: Rows) -> Floats:
    """(directions, dimensions): one standard deviation along each direction of the usual step."""
    none = np.empty((0, places.shape[1]))
    apart = 4 * np.linalg.norm(places, axis=1).max() + 1
    marked = np.column_stack([np.rint(places / EXACTLY) * EXACTLY, labels * apart])
    sites, counts = np.unique(marked, axis=0, return_counts=True)
    if len(sites) < 2:
        return none
    near, lengths = neighbours(sites, 2 * places.shape[1])
    inside = (lengths < apart / 2) & (lengths > 10 * EXACTLY)
    stepping = sites[inside.any(axis=1), -1]
    # A few piles in one cluster alone are merged groups, not the levels of a column.
    if not len(stepping) or (len(stepping) <= 3 and stepping.min() == stepping.max()):
        return none
    shortest = np.where(inside, lengths, np.inf).min(axis=1)
    # On a lattice any quantile is the step. Repeats of scattered rows need the wider blur.
    step = np.quantile(np.repeat(shortest, counts * inside.any(axis=1)), 0.9)
    site, rank = np.nonzero(inside & (lengths <= 1.25 * step))
    steps = (sites[near[site, rank]] - sites[site])[:, :-1]
    spreads, axes = np.linalg.eigh((steps.T * counts[site]) @ steps)
    axes = axes[:, spreads > 0.02 * spreads[-1]]

    # Rare or sparse steps must not blur a cluster by more than its own spread.
    along = places @ axes
    residuals = along - centres(along, labels)[labels]
    spreads, turn = np.linalg.eigh(residuals.T @ residuals / len(places))
    return np.asarray((axes @ turn * np.minimum(BLUR * step, np.sqrt(abs(spreads)))).T)


def centres(points: Floats, labels: Rows) -> Floats:
    """The mean of each label's points, and 0 for an unused label."""
    sums = np.column_stack([np.bincount(labels, column) for column in points.T])
    return np.asarray(sums / np.maximum(np.bincount(labels), 1)[:, None])
