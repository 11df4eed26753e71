import io
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import smvgen
from tests.reports.pages import blobs

matplotlib.use("agg")
POINTS = np.array([[0.0, 0, 1], [1, 0, 0], [5, 5, 0], [6, 5, 1], [7, 6, 0]])
HISTORY = [[0, 0, 1, 1, 1], [0, 0, 0, 1, 1], [0, 0, 1, 1, 1]]


def drawn(history, points, **options):
    report = smvgen.check(smvgen.Trace.from_labels(history, points, **options), engine="explicit")
    figure = report.plot()
    figure.savefig(io.BytesIO(), dpi=30)
    pyplot.close(figure)
    return report, figure


def objects_in(figure):
    dots = [dots for dots in figure.axes[2].collections if dots.get_label() != "suspect"]
    return sum(len(each.get_offsets()) for each in dots)


def test_the_curves_are_the_runs_with_its_violations_marked():
    report, figure = drawn(HISTORY, POINTS)
    curve, marks = figure.axes[0].lines
    assert curve.get_ydata().tolist() == list(report.model.runs[0].dunn)
    assert f"Process: {report.process.verdict}" in figure.get_suptitle()
    report, figure = drawn(HISTORY[:2], POINTS)
    curve, marks = figure.axes[1].lines
    assert marks.get_xdata().tolist() == report.process.violations == [2]


@pytest.mark.parametrize(
    ("points", "metric"),
    [
        (POINTS[:, :1], "euclidean"),
        (sparse.csr_array(POINTS), "cosine"),
        (squareform(pdist(POINTS)), "precomputed"),
    ],
)
def test_every_kind_of_data_is_drawn(points, metric):
    assert objects_in(drawn(HISTORY, points, metric=metric)[1]) == 5


def test_odd_labels_and_values_are_drawn_as_they_are():
    _, figure = drawn([["a"] * 5, [r"$\nonsense$", "_b", "c", "d", -1]], POINTS)
    assert objects_in(figure) == 5
    assert "infinite in 1 iteration\nundefined in 1 iteration" in figure.axes[0].get_title("left")


def test_a_repair_is_drawn_with_its_trust():
    points, classes = blobs(4, 2, spread=30)
    report = smvgen.verify(classes // 2, points, checks=["structure"], engine="explicit").repair()
    figure = report.plot()
    pyplot.close(figure)
    assert figure.axes[0].lines[0].get_ydata()[1:].tolist() == [x.trust for x in report.steps]


def test_axes_are_in_the_users_units_and_categories():
    frame = {"size": [1000.0, 1100, 5000, 5100, 5300], "$kind": list("aabbb")}
    table = smvgen.read_table(pd.DataFrame(frame), categorical="$kind", scale="standard")
    axes = drawn(HISTORY, table)[1].axes[2]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("size", r"\$kind")
    assert axes.collections[0].get_offsets()[:, 0].min() == 1000
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "b"]


def test_missing_matplotlib_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(smvgen.SmvgenError, match="pip install matplotlib"):
        drawn(HISTORY, POINTS)
