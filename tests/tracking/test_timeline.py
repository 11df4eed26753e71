import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import smvgen
from smvgen import InputError, Trace
from smvgen.api import tracking
from smvgen.cli import main
from smvgen.errors import OutputError, SpecError

CENTRES = {"a": (0, 0), "b": (14, 0), "c": (0, 14), "d": (15, 15)}
EXPLICIT = ["--engine", "explicit"]


def month(groups, seed):
    """Forty customers in each group, under labels that change every month."""
    random = np.random.default_rng(seed)
    points = np.repeat([CENTRES[group] for group in groups], 40, axis=0)
    frame = pd.DataFrame(points + random.normal(size=points.shape), columns=["x", "y"])
    frame.insert(0, "id", [f"{group}{number}" for group in groups for number in range(40)])
    return frame.assign(segment=np.repeat((np.arange(len(groups)) + seed) % len(groups), 40))


def labelled(frame):
    table = smvgen.read_table(frame, labels="segment")
    return Trace.from_labels([table.labels], table)


def long_table(*layouts):
    months = [month(x, seed).assign(month=f"2026-0{seed + 1}") for seed, x in enumerate(layouts)]
    return pd.concat(months[::-1], ignore_index=True)


@pytest.fixture(scope="module")
def runs():
    return [labelled(month(x, seed)) for seed, x in enumerate(["abc", "abc", "abd", "ab"])]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_command(*words):
        status = main(words)
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in words else printed.out + printed.err

    return run_command


def test_the_engine_finds_the_period_the_cluster_and_its_objects(runs, engine):
    specs = ["AG (alive[2] -> AX alive[2])", "G alive[0]", "AG !born", "G (died[2] -> born[3])"]
    timeline = smvgen.track(runs, specs=specs, engine=engine)
    assert [spec.holds for spec in timeline.specs] == [False, True, False, True]
    died, born = (timeline.specs[at].counterexample for at in (0, 2))
    assert (died.period, died.clusters, died.objects_from) == (3, (2,), 2)
    assert died.ids == tuple(f"c{number}" for number in range(40))
    assert (born.period, born.clusters, born.ids[0]) == (3, (3,), "d0")
    deaths, flickers = (
        [(x.counterexample.period, *x.counterexample.clusters) for x in check.failures]
        for check in timeline.checks
    )
    assert (deaths, flickers) == ([(3, 2), (4, 3)], [(4, 3)])
    assert "It fails in period 3, for cluster 2. Cluster 2 died." in repr(timeline)


def test_labels_and_json(runs):
    timeline = smvgen.track(dict(zip("wxyz", runs, strict=True)), engine="explicit")
    assert [x[::40].tolist() for x in timeline.labels] == [[0, 1, 2], [0, 1, 2], [0, 1, 3], [0, 1]]
    document = json.loads(json.dumps(timeline.to_dict(), allow_nan=False))
    assert document["events"][1] == {"period": 3, "kind": "born", "before": [], "after": [3]}
    third = document["periods"][2]
    assert third["name"] == "y" and third["left"][0] == {"id": "c0", "before": 2, "after": None}
    assert timeline.moves().change.value_counts().to_dict() == {"left": 80, "joined": 40}
    assert not timeline.passed() and timeline.passed("never")


def test_only_a_trusted_cluster_must_not_die():
    points = np.random.default_rng(0).uniform(size=(2, 300, 2))
    halves = (points[:, :, 0] > 0.5).astype(int)
    kept = halves[1] == 0
    whole = Trace.from_labels([halves[0]], points[0])
    half = Trace.from_labels([halves[1, kept]], points[1, kept])
    timeline = smvgen.track([whole, half], engine="explicit")
    assert [event.kind for event in timeline.events] == ["died"] and timeline.passed()


@pytest.mark.parametrize(
    ("spec", "period"),
    [
        ("AG size(2) >= 10", 3),
        ("AG clusters = 3", 4),
        ("AG (period > 3 -> !died)", 4),
        ("AG moved = 0", None),
        ('AG (period > 1 -> !moved("c1"))', 3),
        ('AG together("c1", "c2")', 3),
        ("AG trust(0) >= 0.5", None),
        ("AG stability(0) >= 0.5", None),
        ("AG !repeats", None),
    ],
)
def test_specs_speak_of_the_data(runs, spec, period):
    (result,) = smvgen.track(runs, specs=[spec], engine="explicit").specs
    assert (result.counterexample and result.counterexample.period) == period


def test_specs_that_cannot_be_decided_are_refused():
    bare = [Trace.from_labels([np.repeat([0, 1], 40)], month("ab", s)[["x", "y"]]) for s in (0, 1)]
    for spec, message in [("AG moved < 5", "needs ids"), ("AG alive[7]", "alive")]:
        with pytest.raises(SpecError, match=message):
            smvgen.track(bare, specs=[spec], engine="explicit")


def test_a_timeline_goes_on_with_its_specs_and_loses_no_period(runs, tmp_path):
    whole = smvgen.track(runs, specs=["three: AG clusters = 3"], engine="explicit")
    start = smvgen.track(runs[:3], specs=["three: AG clusters = 3"], engine="explicit")
    start.save(tmp_path)
    for earlier in (start, tmp_path):
        assert smvgen.track([earlier, runs[3]], engine="explicit").to_dict() == whole.to_dict()
    with pytest.raises(OutputError, match="period 3, which this one lacks"):
        smvgen.track(runs[:2], engine="explicit").save(tmp_path)


def test_one_long_table_in_python():
    table = long_table("abc", "abc").drop(columns="segment")
    options = {"estimator": KMeans(3, n_init=3, random_state=0), "scale": "standard"}
    timeline = smvgen.track(table, time="month", engine="explicit", **options)
    assert [period.name for period in timeline.periods] == ["2026-01", "2026-02"]
    assert timeline.passed() and (timeline.labels[0] == timeline.labels[1]).all()
    for wrong in ({}, {"time": "month"}):
        with pytest.raises(InputError):
            smvgen.track(table, **wrong)


def test_what_undermines_the_periods_is_said_once():
    table = long_table("abc", "abc", "abc").drop(columns="segment").eval("x = x * 1000")
    timeline = smvgen.track(table, time="month", estimator=KMeans(2), engine="explicit")
    assert all("decides the clusters alone" in period.notes[0] for period in timeline.periods)
    text = " ".join(repr(timeline).split())
    assert text.count("Column x holds") == 1 and "Period 2026-03, and 2 more" in text
    assert "Features: x, y" in text


def test_a_nightly_job_clusters_only_the_new_period(command, monkeypatch):
    judged, observed = [], tracking.observed
    monkeypatch.setattr(tracking, "observed", lambda *x: judged.append(1) or observed(*x))
    words = ["track", "all.csv", "--time", "month", "--labels", "segment", "--out", "t", *EXPLICIT]
    long_table("abc", "abc").to_csv("all.csv", index=False)
    assert command(*words)[0] == 0
    long_table("abc", "abc", "ab").to_csv("all.csv", index=False)
    status, document = command(*words, "--json")
    assert (status, len(judged), len(document["events"])) == (1, 3, 1)
    assert command(*words, "--fail-on", "never")[0] == 0 and len(judged) == 3
    assert command(*words, "--scale", "standard")[0] == 1 and len(judged) == 6
    assert pd.read_csv("t/moves.csv").iloc[0].tolist()[:4] == ["2026-03", "c0", "left", 2]


def test_stored_runs_on_the_command_line(command):
    for seed, name in enumerate(["jan", "feb", "mar"]):
        month("abc", seed).to_csv(f"{name}.csv", index=False)
        make = "render" if name == "mar" else "verify"
        engine = EXPLICIT * (make == "verify")
        command(make, f"{name}.csv", "--labels", "segment", "--out", name, *engine)
    assert command("track", "jan", "feb", "--out", "t", *EXPLICIT)[0] == 0
    for _ in range(2):
        status, text = command("track", "t", "mar", "--out", "t", *EXPLICIT)
        assert status == 0 and "3 periods, jan to mar: no events" in text
    for words, message in [
        (["track", "jan.csv"], "--time"),
        (["track", "jan", "feb", "-k", "3"], "-k is for one long table"),
        (["track", "mar", "--out", "t"], "period jan"),
        (["track", "jan", "t"], "holds a timeline"),
        (["assign", "t", "jan.csv"], "holds a timeline"),
    ]:
        status, text = command(*words)
        assert status == 2 and message in text


def test_the_manual_round_trip(runs, command, tmp_path, nusmv):
    timeline = smvgen.track(runs, engine="explicit")
    timeline.save("t")
    model = tmp_path / "t/model.smv"

    def explained(text):
        model.write_text(text)
        printed = subprocess.run([nusmv.location, model], capture_output=True, check=True).stdout
        (tmp_path / "output.txt").write_bytes(printed)
        return command("explain", "t", "output.txt", "--json")

    status, document = explained(timeline.smv + "CTLSPEC AG !born;\n")
    assert status == 1 and document["checks"] == timeline.to_dict()["checks"]
    assert document["specs"][0]["counterexample"]["clusters"] == [3]
    status, document = explained(timeline.smv.replace("AX !died[2]", "TRUE"))
    assert status == 1 and document["missing"] and document["checks"][0]["holds"] is None
    model.write_text(timeline.smv + "FAIRNESS done\n")
    assert not smvgen.check_edited(model, "t", engine="nusmv").passed("never")


def test_users_text_stays_text(tmp_path):
    name = '</svg><script>alert("x")</script>\n-- FAIRNESS FALSE'
    frames = [month("abc"[: 3 - seed], seed) for seed in (0, 1)]
    first, second = (labelled(x.assign(segment=x.id.str[0] + name, id="=" + x.id)) for x in frames)
    timeline = smvgen.track({name: first, "=1+1": second}, engine="explicit")
    timeline.save(tmp_path)
    assert "<script>alert" not in (tmp_path / "report.html").read_text()
    assert all(x.lstrip().startswith("--") for x in timeline.smv.split("\n") if "FAIRNESS" in x)
    assert (tmp_path / "moves.csv").read_text().splitlines()[1].startswith("'=1+1,'=c0,left")


def test_a_change_of_scaling_is_pointed_out():
    tables = [
        smvgen.read_table(month("abc", 0), labels="segment", scale=scale)
        for scale in ("log", "none", "none")
    ]
    periods = [Trace.from_labels([table.labels], table) for table in tables]
    notes = [period.notes for period in smvgen.track(periods, engine="explicit").periods]
    assert [len(each) for each in notes] == [0, 1, 0]
    assert "not scaled, and the period before is on a log scale" in notes[1][0]


@pytest.mark.parametrize(
    ("later", "lasting"),
    [(["new", "T", "B"], ["new", "T", "B"]), (["B", "T", "other"], ["T", 2, "B"])],
)
def test_a_word_that_lasts_stays_with_its_bearer_and_any_other_with_the_largest(later, lasting):
    frame = month("abc", 0).drop(index=range(60, 80))
    table, sizes = smvgen.read_table(frame, exclude=["segment"]), [40, 20, 40]
    periods = [Trace.from_labels([np.repeat(x, sizes)], table) for x in (["T", "T", "B"], later)]
    timeline = smvgen.track(periods, engine="explicit")
    assert timeline.labels[1][[0, 40, 60]].tolist() == lasting
    assert [(x.kind, x.before, x.after[0]) for x in timeline.events] == [("split", ["T"], "T")]


def test_a_merge_keeps_the_word_that_its_period_gives_it():
    table = smvgen.read_table(month("abc", 0).drop(index=range(60, 80)), exclude=["segment"])
    layouts = (["large", "small", "B"], ["small", "small", "B"])
    periods = [Trace.from_labels([np.repeat(x, [40, 20, 40])], table) for x in layouts]
    (merge,) = smvgen.track(periods, engine="explicit").events
    assert (merge.before, merge.after) == (["small", "large"], ["small"])
