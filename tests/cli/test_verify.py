import csv
import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from smvgen.cli.options.run import ALGORITHM_NAMES
from smvgen.recorders import ALGORITHMS
from tests.samples import CASES

IRIS = "examples/iris.csv"


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def write_case(name):
    np.savetxt("data.csv", CASES[name]["X"], delimiter=",")
    np.savetxt("history.csv", np.transpose(CASES[name]["history"]), fmt="%s", delimiter=",")
    return "data.csv", "--history", "history.csv"


def test_the_main_job(cli, pynusmv):
    status, output, _ = cli("verify", "examples/shops.csv", "-k", 4)
    assert status == 0
    assert output.splitlines()[1].startswith("The clusters are natural groups, and they come back")
    assert output.splitlines()[3].split()[:5] == ["cluster", "size", "trust", "kind", "stability"]
    assert len(output.splitlines()) <= 40
    assert "shop_id (id)" in output
    assert "Engine: pynusmv" in output


def test_the_help_names_every_algorithm():
    assert tuple(ALGORITHM_NAMES.split(", ")) == ALGORITHMS


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_is_stored_and_reproduces(cli, algorithm):
    k = [] if algorithm in ("dbscan", "hdbscan", "louvain") else ["-k", 3]
    status, output, _ = cli("verify", IRIS, "-a", algorithm, *k, "--json", "--out", "run")
    report = strict_json(output)
    assert status == (report["structure"]["verdict"] != "valid")
    assert (report["process"]["verdict"] == "inconclusive") == (
        algorithm in ("agglomerative", "gmm", "hdbscan", "louvain")
    )
    assert (report["fuzzy"] is not None) == (algorithm == "fcm")
    assert report == strict_json(Path("run/report.json").read_text())
    status, output, _ = cli("recheck", "run", "--json")
    assert (status, {stage["same"] for stage in strict_json(output)["stages"]}) == (0, {True})


def test_an_invalid_run_is_explained_in_words(cli):
    status, output, _ = cli("verify", *write_case("renamed-clusters"), "--fail-on", "process")
    assert status == 1
    assert "Iteration 5: Dunn fell from 0.126 to 0.005062 (-96%); 2 objects moved." in output
    assert ": row 10, row 22" in " ".join(output.split())


@pytest.mark.parametrize(
    ("edit", "stage"),
    [
        (lambda report: report["structure"].update(verdict="valid"), "verdicts"),
        (lambda report: report["stability"].update(verdict="valid"), "verdicts"),
        (lambda report: report["clusters"][1].update(trust=0.99), "trust"),
        (lambda report: report["clusters"][1].update(stability=0.99), "stability"),
    ],
)
def test_an_edited_report_does_not_reproduce_even_with_new_checksums(cli, edit, stage):
    cli("verify", "examples/shops.csv", "-k", 3, "--out", "run")
    path, sums = Path("run/report.json"), Path("run/checksums.json")
    before, report = sha256(path.read_bytes()).hexdigest(), strict_json(path.read_text())
    edit(report)
    path.write_text(json.dumps(report))
    sums.write_text(sums.read_text().replace(before, sha256(path.read_bytes()).hexdigest()))
    status, output, _ = cli("recheck", "run", "--json")
    failed = [found["name"] for found in strict_json(output)["stages"] if found["same"] is False]
    assert (status, failed) == (1, [stage])


def test_infinity_stays_strict_json(cli):
    output = cli("verify", *write_case("duplicates"), "--json")[1]
    assert [row["dunn"] for row in strict_json(output)["iterations"]] == [0, "inf", "inf"]


def test_not_converged(cli):
    arguments = ["verify", *write_case("steady"), "--fail-on", "process"]
    assert (cli(*arguments)[0], cli(*arguments, "--not-converged")[0]) == (0, 1)


def test_a_false_spec_fails_the_run(cli):
    status, output, _ = cli("verify", IRIS, "-k", 3, "--fail-on", "never", "--spec", "AG !rs[2]")
    assert status == 1
    assert "It fails in iteration 1." in output


def test_labels_alone_and_truth(cli):
    report = strict_json(
        cli("verify", IRIS, "--labels", "species", "--truth", "species", "--json")[1]
    )
    assert report["process"]["verdict"] == "inconclusive"
    assert (report["indices"]["purity"], report["indices"]["entropy"]) == (1, 0)
    assert all(report["thresholds_passed"].values())


def test_without_k_it_says_what_it_chose(cli):
    clusters = strict_json(cli("precluster", IRIS, "--json")[1])["clusters"]
    assert f"k = {clusters} was chosen by pre-clustering" in cli("verify", IRIS)[1]


def test_a_restarts_seed_gives_that_run_again(cli):
    arguments = ["verify", IRIS, "-k", 3, "--set", "init=random", "--json"]
    restarts = strict_json(cli(*arguments, "--restarts", 20, "--seed", 5)[1])["restarts"]
    assert restarts["seeds"] == list(range(5, 25))
    for role, verdict in (("witness", "valid"), ("offender", "invalid")):
        report = strict_json(cli(*arguments, "--seed", restarts["process"][role])[1])
        assert report["process"]["verdict"] == verdict


def test_the_same_input_gives_the_same_bytes(cli):
    cli("verify", IRIS, "-k", 3, "--out", "a")
    cli("render", IRIS, "-k", 3, "--out", "b")
    cli("render", IRIS, "-k", 3, "--out", "c.smv")
    for name in ("model.smv", "model.json", "trace.npz"):
        assert Path("a", name).read_bytes() == Path("b", name).read_bytes()
    assert (
        cli("render", IRIS, "-k", 3)[1]
        == Path("c.smv").read_text()
        == Path("a/model.smv").read_text()
    )


def test_an_edited_model_is_not_overwritten(cli):
    assert [cli("verify", IRIS, "-k", 3, "--out", "mon résultat")[0] for _ in range(2)] == [1, 1]
    Path("mon résultat/model.smv").write_text("mine")
    assert cli("verify", IRIS, "-k", 3, "--out", "mon résultat")[0] == 2
    assert Path("mon résultat/model.smv").read_text() == "mine"


def test_users_text_stays_text(cli):
    ids = ["=1+1", "@a", "+b", " -c", "d;=2", "\x1b[2Je", "f\nProcess:   valid", "-5"]
    values = [0, 1, "", 2, 10, 11, 12, 13]
    with Path("t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "\x1b[1mx"), *zip(ids, values, strict=True)])
    arguments = ["-k", 2, "--missing", "drop", "--spec", "AG !changed", "--out", "run"]
    output = cli("verify", "t.csv", "--delimiter", ",", *arguments)[1]
    assert "\x1b" not in output
    assert output.count("\nProcess:   ") == 1
    with Path("run/objects.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"].replace(" ", "") for row in rows[:5]] == [
        "'=1+1",
        "'@a",
        "'+b",
        "'-c",
        "d;'=2",
    ]
    assert rows[-1]["id"] == "-5"
    assert [row["cluster"] == "" for row in rows] == [value == "" for value in values]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["empty.csv", "-k", 2], "empty"),
        (["nowhere.csv", "-k", 2], "nowhere.csv"),
        (["nan.csv", "-k", 2], "--missing"),
        ([IRIS, "-k", 151], "150"),
        ([IRIS, "-k", "three"], "three"),
        ([IRIS, "-a", "magic"], "kmeans"),
        ([IRIS, "-k", 3, "--set", "max_iter=-1"], "max_iter"),
        ([IRIS, "-k", 3, "--set", "colour=red"], "colour"),
        ([IRIS, "-k", 3, "--engine", "magic"], "pynusmv"),
        ([IRIS, "-k", 3, "--tolerance", "nan"], "tolerance"),
        ([IRIS, "-k", 3, "--restarts", 10**6], "limit"),
        ([IRIS, "-k", 3, "--out", "nan.csv"], "is a file"),
        ([IRIS, "-k", 3, "--checks", "process", "--fail-on", "structure"], "--checks"),
        ([IRIS, "-a", "dbscan", "--restarts", 2], "random_state"),
        ([IRIS, "--history", "nan.csv"], "150"),
        ([IRIS, "--labels", "species", "-k", 3], "does not apply"),
    ],
)
def test_bad_input(cli, arguments, cause):
    Path("empty.csv").touch()
    Path("nan.csv").write_text("x,y\n1,2\n3,NaN\n5,6\n")
    status, output, errors = cli("verify", *arguments)
    assert (status, output) == (2, "")
    assert errors.splitlines()[-1].startswith("smvgen: ")
    assert cause in errors.splitlines()[-1]


def test_a_verbose_estimator_does_not_spoil_the_json(cli):
    _, output, errors = cli("verify", IRIS, "-k", 3, "--set", "verbose=1", "--json")
    assert strict_json(output)["run"]["clusters"] == 3
    assert "inertia" in errors
