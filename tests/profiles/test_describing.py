import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

from smvgen import Trace, read_table, verify
from smvgen.profiles import describe
from smvgen.profiles.clusterwise import from_each_cluster
from smvgen.reports.profiles import profile_dict, profile_text, told_apart


def customers(n=600, seed=0):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 3, n)
    frame = pd.DataFrame(
        {
            "id": [f"C{row}" for row in range(n)],
            "income": random.normal(np.array([20e3, 50e3, 50e3])[labels], 4e3).round(2),
            "age": random.normal(np.array([40, 25, 60])[labels], 4).round(),
            "shoe": random.normal(42, 2, n).round(1),
            "plan": np.where(random.random(n) < np.array([0.1, 0.5, 0.9])[labels], "gold", "free"),
        }
    )
    return frame, labels


@pytest.mark.parametrize("scale", ["none", "standard", "minmax", "log"])
def test_profiles_are_in_the_users_units(scale):
    frame, labels = customers()
    table = read_table(frame, categorical=["plan"], scale=scale)
    poor, young, old = describe(Trace.from_labels([labels], table))
    assert poor.size == (labels == 0).sum()
    assert poor.columns["income"].mean == pytest.approx(frame.income[labels == 0].mean())
    assert young.columns["age"].overall == pytest.approx(frame.age.mean())
    assert (poor.columns["plan"].most_common, old.columns["plan"].most_common) == ("free", "gold")
    assert [summary.column for summary in poor.distinctive] == ["income", "plan"]
    assert poor.rule.text.startswith("income <= 3") and poor.rule.recall == 1
    assert young.typical_ids == tuple(frame.id[list(young.typical)])
    assert set(labels[list(young.typical)]) == {1}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([9, 80, 6_000]), st.sampled_from(["standard", "log"]))
def test_a_rule_as_printed_has_the_stated_precision_and_recall(seed, n, scale):
    frame, labels = customers(n, seed)
    random = np.random.default_rng(seed)
    labels = np.where(random.random(n) < 0.3, random.integers(-1, 4, n), labels)
    table = read_table(frame, categorical=["plan"], scale=scale)
    for profile in describe(Trace.from_labels([labels], table)):
        if profile.rule:
            query = profile.rule.text.replace("= gold", "== 'gold'").replace("= free", "== 'free'")
            met, members = frame.eval(query), labels == profile.name
            assert profile.rule.precision == pytest.approx(members[met].mean())
            assert profile.rule.recall == pytest.approx(met[members].mean())


def test_a_middle_cluster_gets_both_bounds():
    frame = pd.DataFrame({"spend": np.r_[1:9, 14:19, 31:39] + 0.5})
    middle = describe(Trace.from_labels([np.repeat([0, 1, 2], [8, 5, 8])], frame))[1]
    assert middle.rule.text == "spend > 10 and spend <= 20"


@pytest.mark.parametrize("form", ["array", "numbered", "sparse", "precomputed"])
def test_data_with_no_meaningful_columns_gets_typical_objects_alone(form):
    labels = np.repeat([0, 1], 20)
    points = np.random.default_rng(0).normal(size=(40, 32)) + 3 * labels[:, None]
    points[[7, 33]] = points[:20].mean(axis=0), points[20:].mean(axis=0)
    data = {
        "array": points,
        "numbered": pd.DataFrame(points).add_prefix("dim_"),
        "sparse": sparse.csr_array(points),
        "precomputed": cdist(points, points),
    }[form]
    metric = "precomputed" if form == "precomputed" else "euclidean"
    profiles = describe(Trace.from_labels([labels], data, metric=metric))
    assert [(x.typical[0], x.columns, x.rule) for x in profiles] == [(7, {}, None), (33, {}, None)]
    assert profile_text(profiles[0]).startswith("0: Typical: row 7, ")


def test_one_cluster_has_no_rule_and_noise_no_profile():
    points = np.c_[np.arange(6.0), np.full(6, 0.1)]
    (only,) = describe(Trace.from_labels([["a"] * 6], points))
    assert only.rule is None and only.distinctive == []
    entry = json.loads(json.dumps(profile_dict(only), allow_nan=False))
    assert entry["profile"]["column 2"] == {"mean": 0.1, "overall": 0.1, "difference": 0}
    assert describe(Trace.from_labels([[-1] * 6], points)) == ()


def test_numbers_are_shown_with_the_digits_that_differ():
    assert told_apart(51234.5, 38000.2) == ("51,234", "38,000")
    assert told_apart(2019.21, 2019.74) == ("2,019.21", "2,019.74")


def test_a_sample_keeps_small_clusters_whole():
    codes = np.repeat([-1, 0, 2], [50, 10_000, 3]).astype(np.int32)
    assert np.bincount(codes[from_each_cluster(codes, 100)]).tolist() == [100, 0, 3]


def test_gaps_that_a_distance_lets_through_are_left_out():
    groups = np.arange(200) % 2
    points = np.random.default_rng(0).normal(size=(200, 3)) + 10 * groups[:, None]
    points[::7, 0], points[3::7, 1] = np.nan, np.nan
    first, _ = describe(Trace.from_labels([groups], points, metric="nan_euclidean"))
    means = [summary.mean for summary in first.columns.values()]
    assert means == pytest.approx(np.nanmean(points[groups == 0], axis=0))
    assert first.rule.text.startswith("column 3 <= ") and first.rule.recall == 1


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_distinct_rows_with_counts_have_the_profiles_of_the_raw_rows(seed):
    frame, labels = customers(150, seed)
    counts = np.random.default_rng(seed).choice([0, 1, 2, 9], len(frame))
    rows = np.repeat(np.arange(len(frame)), counts)

    def traced(rows):
        table = read_table(frame.iloc[rows].drop(columns="id"), categorical=["plan"], scale="none")
        return Trace.from_labels([labels[rows]], table)

    distinct = replace(traced(np.arange(len(frame))), sample_weight=counts.astype(float))
    for weighted, raw in zip(describe(distinct), describe(traced(rows)), strict=True):
        assert (weighted.size, weighted.rule) == (raw.size, raw.rule)
        assert weighted.typical[0] == rows[raw.typical[0]]
        for name, summary in raw.columns.items():
            assert weighted.columns[name] == pytest.approx(summary)


@pytest.mark.parametrize(("weight", "size"), [(3, 60), (0.5, 20)])
def test_the_table_and_the_specs_agree_on_weighted_sizes(weight, size):
    labels = np.repeat([0, 1, 2], 20)
    points = labels[:, None] * 20 + np.random.default_rng(0).normal(size=(60, 2))
    weights = np.where(labels == 2, 0, weight)
    specs = [f"AG size(0) = {size}"]
    report = verify(labels, points, sample_weight=weights, specs=specs, engine="explicit")
    assert [cluster.size for cluster in report.clusters] == [size, size, 0]
    assert report.specs[0].holds
    assert not report.clusters[2].profile.columns
    assert json.dumps(report.to_dict(), allow_nan=False) and report.to_html() and repr(report)


def test_a_yes_or_no_column_is_tested_for_equality():
    frame = pd.DataFrame({"active": [False] * 5 + [True] * 5})
    profiles = describe(Trace.from_labels([frame.active.astype(int)], frame))
    assert [profile.rule.text for profile in profiles] == ["active = 0", "active = 1"]
