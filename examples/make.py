"""Writes the example tables next to this file."""

import csv
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

import smvgen


def write(name, header, rows):
    with (Path(__file__).parent / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def iris():
    """R. A. Fisher's measurements (Annals of Eugenics 7, 1936), as bundled with scikit-learn."""
    data = load_iris()
    header = ["sepal_length", "sepal_width", "petal_length", "petal_width", "species"]
    species = data.target_names[data.target]
    write("iris.csv", header, ([*row, name] for row, name in zip(data.data, species, strict=True)))
    history = smvgen.record(KMeans(3, init="random", n_init=1, random_state=0), data.data).labels
    write("iris-history.csv", [f"step{i + 1}" for i in range(len(history))], history.T + 1)


CENTRES = np.array([[20, 20], [25, 70], [70, 30], [80, 75]])
SHOPS = ["shop_id", "online", "evening"]


def shop_rows(shares, first=1):
    return [[f"S{number:03}", *row] for number, row in enumerate(shares.round(1), first)]


def shops():
    """Generated: 400 shops in four groups, by their shares of online and of evening sales."""
    rng = np.random.default_rng(0)
    groups = rng.integers(4, size=400)
    write("shops.csv", SHOPS, shop_rows(CENTRES[groups] + rng.normal(0, 6, (400, 2))))

    # One from each group, and one that is like none of them.
    new = np.vstack([CENTRES + rng.normal(0, 4, (4, 2)), [[99, 1]]])
    write("shops-new.csv", SHOPS, shop_rows(new, first=401))

    # The same shops in three more months. In the last, the first group opens in the evening.
    rows = []
    for month in ("2026-02", "2026-03", "2026-04"):
        now = np.where(groups == 0, 1, groups) if month == "2026-04" else groups
        shares = (CENTRES[now] + rng.normal(0, 6, (400, 2))).clip(0, 100)
        rows += [[month, *row] for row in shop_rows(shares)]
    write("shops-months.csv", ["month", *SHOPS], rows)


if __name__ == "__main__":
    iris()
    shops()
