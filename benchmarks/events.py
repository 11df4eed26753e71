"""python -m benchmarks.events FOLDER [SEEDS]: does `track` find the planted event, and no other?

FOLDER holds real tasks: .npz files with `X`, `classes`, and the `rows0`, `rows1`... of each task.
Each task is halved at random into two periods with no object in common. Their clusters are the
known classes, renumbered, or else two K-Means fits with different seeds.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import smvgen
from smvgen import Trace
from smvgen.tracking import Lineage, Observed, Standing, extended

# Two fits below this adjusted Rand index on the same objects are different clusterings.
SAME_CLUSTERING = 0.9


def tasks(folder: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for path in sorted(folder.glob("*.npz")):
        file = dict(np.load(path))
        for key in (key for key in file if key.startswith("rows")):
            classes = np.unique(file["classes"][file[key]], return_inverse=True)[1]
            yield f"{path.stem}/{key[4:]}", file["X"][file[key]].astype(float), classes


def events_between(first, second) -> list[tuple[str, set, set]]:
    """Each event, under the names that the two periods themselves gave their clusters."""
    lineage = Lineage()
    for points, labels in (first, second):
        standings = [Standing()] * len(set(labels))
        lineage = extended(
            lineage, Observed("", "", Trace.from_labels([labels], points), standings)
        )
    own = {cluster.name: cluster.own_name for cluster in lineage.periods[1].clusters}
    return [
        (event.kind, set(event.before), {own[name] for name in event.after})
        for event in lineage.periods[1].events
    ]


def halves(classes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Whether each object is in the later period. Every class is in both."""
    later = np.zeros(len(classes), bool)
    for name in np.unique(classes):
        rows = random.permutation(np.flatnonzero(classes == name))
        later[rows[: max(1, min(random.binomial(len(rows), 0.5), len(rows) - 1))]] = True
    return later


def planted(points, classes, later, random):
    """The name of each case, its two periods, and the events that it should give."""
    one, other = random.choice(classes.max() + 1, 2, replace=False).tolist()
    new = random.permutation(classes.max() + 1)
    joined = np.where(classes == other, one, classes)
    everyone, without = np.ones(len(classes), bool), classes != one

    def periods(kept=(everyone, everyone), labels=(classes, classes), moved=points):
        first, second = kept[0] & ~later, kept[1] & later
        return (points[first], labels[0][first]), (moved[second], new[labels[1][second]])

    yield "unchanged", periods(), []
    yield "born", periods(kept=(without, everyone)), [("born", set(), {new[one]})]
    yield "died", periods(kept=(everyone, without)), [("died", {one}, set())]
    yield "split", periods(labels=(joined, classes)), [("split", {one}, {new[one], new[other]})]
    yield "merged", periods(labels=(classes, joined)), [("merged", {one, other}, {new[one]})]
    # One column of one class moves by two standard deviations of that column.
    column = random.choice(np.flatnonzero(points.std(axis=0)))
    moved = points.copy()
    moved[~without, column] += 2 * points[:, column].std()
    yield "drifted", periods(moved=moved), [("drifted", {one}, {new[one]})]
    # Two halves of one class move apart, each by twice its radius, along a random line.
    line = random.normal(size=points.shape[1])
    line *= 2 * np.sqrt(points[~without].var(axis=0).sum()) / np.linalg.norm(line)
    rows, moved, parted = np.flatnonzero(~without & later), points.copy(), classes.copy()
    moved[rows[::2]] += line
    moved[rows[1::2]] -= line
    parted[rows[1::2]], new = len(new), np.append(new, len(new))
    if len(rows) > 1:
        expected = [("split", {one}, {new[one], new[-1]})]
        yield "split, and moved apart", periods(labels=(classes, parted), moved=moved), expected
    if classes.max() > 1:
        expected = [("died", {other}, set()), ("born", set(), {new[one]})]
        yield "one died and another was born", periods(kept=(without, classes != other)), expected


def refitted(points, classes, later, seed):
    """Two K-Means fits on the halves, as a user's nightly job would check them."""
    fits = [
        KMeans(classes.max() + 1, n_init=10, random_state=2 * seed + half).fit(
            points[later == half]
        )
        for half in (0, 1)
    ]
    traces = [Trace.from_labels([fits[half].labels_], points[later == half]) for half in (0, 1)]
    timeline = smvgen.track(traces, engine="explicit")
    agreement = adjusted_rand_score(*(fit.predict(points) for fit in fits))
    outcome = {
        "cases": True,
        "no event": not timeline.events,
        "none, or recuts alone": all(event.recut for event in timeline.events),
        "every built-in spec holds": timeline.passed(),
    }
    return "agree" if agreement >= SAME_CLUSTERING else "differ", outcome


def main(folder: Path, seeds: int) -> None:
    cases, right = Counter(), Counter()
    refits = {"agree": Counter(), "differ": Counter()}
    for number, (task, points, classes) in enumerate(tasks(folder)):
        for seed in range(seeds):
            random = np.random.default_rng([seed, number])
            later = halves(classes, random)
            for case, periods, expected in planted(points, classes, later, random):
                found = events_between(*periods)
                cases[case] += 1
                right[case] += found == expected
                if found != expected:
                    print(f"{task}, seed {seed}, {case}: {found}", file=sys.stderr)
            kind, outcome = refitted(points, classes, later, seed)
            refits[kind].update(name for name, holds in outcome.items() if holds)
    for case, count in cases.items():
        print(f"{case}: exactly the right events in {right[case] / count:.1%} of {count}")
    for kind, tally in refits.items():
        count = tally.pop("cases", 0)
        shares = "; ".join(f"{name} {times / count:.1%}" for name, times in tally.items())
        print(f"K-Means refits that {kind}, of {count}: {shares}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3)
