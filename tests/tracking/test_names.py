import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN, BisectingKMeans, KMeans
from sklearn.mixture import GaussianMixture

import smvgen
from smvgen import InputError
from smvgen.cli import main
from smvgen.traces.clusters import renamed, with_names
from tests.tracking.test_timeline import EXPLICIT, labelled, long_table, month

POINTS = month("abc", 0)[["x", "y"]].to_numpy()


@pytest.mark.parametrize(
    "estimator",
    [KMeans(3, random_state=0), BisectingKMeans(3), GaussianMixture(3), DBSCAN(1.0)],
    ids=repr,
)
@pytest.mark.parametrize("names", [{0: "regulars", "2": "trade"}, {0: 1, 1: 0}])
def test_names_change_nothing_but_what_a_run_calls_its_clusters(estimator, names, tmp_path):
    trace = smvgen.record(estimator, POINTS)
    plain = smvgen.check(trace, engine="explicit", checks=[])
    named = smvgen.check(with_names(trace, names), engine="explicit", checks=[])
    named.save(tmp_path)
    rows = np.random.default_rng(0).uniform(-3, 17, (500, 2))
    expected = [names.get(x, names.get(str(x), x)) for x in plain.predict(rows).tolist()]
    for report in (named, smvgen.load(tmp_path)):
        assert report.predict(rows).tolist() == expected
        assert report.assign(rows).method == plain.assign(rows).method


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({7: "x"}, "no cluster '7' among 0, 1, a"),
        ({0: "a"}, "Two clusters"),
        ({0: "1"}, "Two clusters"),
        ({0: "Noise"}, "means noise"),
        ({0: -1}, "means noise"),
        ({0: " "}, "blank"),
        (["x", "y"], "maps clusters"),
    ],
)
def test_names_that_would_mislead_are_refused(names, message):
    with pytest.raises(InputError, match=message):
        renamed((0, 1, "a"), names)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["ab", "abc", "abd"]), min_size=2, max_size=3), st.integers(1, 2))
def test_it_does_not_matter_when_lasting_clusters_are_named(layouts, cut):
    runs = [labelled(month(groups, seed)) for seed, groups in enumerate(["abc", *layouts])]
    names = {0: "first", 2: "third"}
    early = smvgen.track(runs[:cut], names=names, engine="explicit")
    carried_on = smvgen.track([early, *runs[cut:]], names=names, engine="explicit")
    late = smvgen.track(runs, names=names, engine="explicit")
    assert carried_on.to_dict() == late.to_dict()
    assert all(labels[0] == "first" for labels in late.labels)


def test_names_never_change_what_a_stored_spec_means():
    run = labelled(month("abc", 0).assign(segment=lambda frame: frame.segment + 1))
    timeline = smvgen.track([run], specs=["AG alive[2]"], engine="explicit")
    with pytest.raises(InputError, match="meaning"):
        smvgen.track([timeline], names={1: "first"}, engine="explicit")


def test_a_stored_run_gives_its_names_to_a_long_table(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    named = with_names(labelled(month("abc", 7)), {0: "c", 1: "a", 2: "b"})
    smvgen.check(named, engine="explicit").save("segments")
    long_table("abc", "abd").to_csv("all.csv", index=False)
    words = ["track", "segments", "all.csv", "--time", "month", "--labels", "segment", *EXPLICIT]
    for _ in range(2):
        assert main([*words, "--name", "3=d", "--out", "t"]) == 1
        text = capsys.readouterr().out
        assert "Cluster c died" in text and "Cluster d was born" in text
