import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import smvgen
from smvgen.errors import InputError
from smvgen.model.propositions import of_index
from tests.samples import case_trace


def test_trend_and_best():
    truths = of_index("x", np.array([1, 1 - 1e-12, np.nan, 0.5, np.inf, np.inf, 2]), "up", 1e-9)
    assert truths["xUp"].steps.tolist() == [0, 1, 3, 4, 5]
    assert truths["maxX"].steps.tolist() == [4, 5]


def test_a_wider_tolerance_forgives_small_falls(engine):
    # Dunn falls by 37% in iteration 2, and stays there.
    trace = case_trace("peak-then-fall")
    verdicts = [smvgen.check(trace, tolerance=t, engine=engine).process.verdict for t in (0.3, 0.4)]
    assert verdicts == ["invalid", "valid"]


def test_own_propositions(engine):
    report = smvgen.check(
        case_trace("steady"),
        engine=engine,
        propositions={
            "late": [False] * 7 + [True] * 2,
            "loss": smvgen.Index([9, 8, 7, 8, 5, 4, 3, 2, 2], "down"),
            "width": smvgen.Index(silhouette_score),
        },
        specs=["AG (late <-> minLoss)", "AG lossDown", "EF maxWidth & widthUp"],
    )
    assert [spec.holds for spec in report.specs] == [True, False, True]
    assert report.specs[1].counterexample.iterations == [1, 2, 3, 4]
    assert not report.passed("never")


@pytest.mark.parametrize(
    ("propositions", "message"),
    [
        ({"conv": [True] * 9}, "taken"),
        ({"count": [True] * 9}, "taken"),
        ({"Dunn": smvgen.Index([1] * 9)}, "taken"),
        ({"a := TRUE; b": [True] * 9}, "cannot name"),
        ({"short": [True]}, "9 iterations"),
        ({"numbers": range(9)}, "smvgen.Index"),
        ({"x": smvgen.Index([1] * 9, "sideways")}, "direction"),
    ],
)
def test_bad_propositions(propositions, message):
    with pytest.raises(InputError, match=message):
        smvgen.to_smv(case_trace("steady"), propositions=propositions)
