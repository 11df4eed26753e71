import numpy as np
import pytest

import smvgen
from smvgen import Trace
from smvgen.errors import SpecError

ODD = 'night "owls" -- [1]: (x)'
WRITTEN = '"' + ODD.replace('"', '\\"') + '"'


def run(*history):
    """Three groups of thirty, with the given labels in each iteration."""
    centres = np.repeat([[0, 0], [20, 0], [0, 20]], 30, axis=0)
    points = centres + np.random.default_rng(0).normal(size=centres.shape)
    return Trace.from_labels([np.repeat(labels, 30) for labels in history], points)


def test_a_timelines_spec_names_a_cluster_and_keeps_that_name_when_stored(engine, tmp_path):
    periods = [run([0, 2, 5]), run([0, 2, -1])]
    specs = [f"AG alive[{WRITTEN}]", "AG alive['2']", "G !died[ '0' ]"]
    smvgen.track(periods, names={5: ODD}, specs=specs, engine=engine).save(tmp_path / "timeline")
    again = smvgen.track([tmp_path / "timeline", run([0, 2, -1])], engine=engine)
    assert [spec.holds for spec in again.specs] == [False, True, True]
    assert again.specs[0].formula == specs[0]
    path = again.specs[0].counterexample
    assert (path.period, path.clusters, path.objects) == (2, (ODD,), list(range(60, 90)))


def test_a_runs_spec_names_a_cluster(engine):
    trace = run([0, 0, 5], [0, 2, 5])
    specs = [f"AX AX !rs[{WRITTEN}]", 'AX AX !rs["5"]']
    moved, still = smvgen.check(
        trace, names={2: ODD}, specs=specs, checks=["process"], engine=engine
    ).specs
    assert (moved.holds, still.holds) == (False, True)
    assert moved.counterexample.objects == list(range(30, 60))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("AG alive[2]", r'is not about cluster 2.*alive\["2"\]'),
        ('AG alive["nobody"]', "No cluster is named 'nobody'"),
        ('AG alvie["2"]', "Unknown proposition alvie"),
    ],
)
def test_a_spec_is_never_about_another_cluster_than_it_names(spec, message):
    with pytest.raises(SpecError, match=message):
        smvgen.track([run([0, 2, 5])], names={5: "late"}, specs=[spec], engine="explicit")
