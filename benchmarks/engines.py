"""The model checkers: the program graph against pyModelChecking, and a very long run."""

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

import smvgen
from benchmarks.harness import Row, cost, memory, peak_gigabytes, seconds, speedup
from smvgen.api.checking import check_rendered
from smvgen.api.modelling import Settings, render
from smvgen.engines import installation
from smvgen.engines.protocol import Question
from smvgen.engines.pynusmv import PyNuSMV, _idle
from smvgen.geometry.space import Space
from smvgen.model.rendering import render_graph
from smvgen.traces import History, Step

# PyNuSMV with nothing of smvgen: load, check each spec, and find each counterexample undecoded.
BARE = """
import os, sys
from pynusmv import glob, init, mc
init.init_nusmv()
glob.load_from_file(sys.argv[1])
glob.compute_model()
fsm = glob.prop_database().master.bddFsm
for spec in glob.prop_database():
    if not mc.check_ctl_spec(fsm, spec.expr):
        mc.explain(fsm, fsm.pick_one_state(fsm.init), spec.expr)
os._exit(0)
"""


def symbolic_graph(k: int) -> None:
    """What `smvgen graph` does: render, load, check all eight specs, count the states."""
    answer = PyNuSMV().ask(Question(render_graph(k), count_states=True))
    assert all(spec.holds for spec in answer.specs)


def explicit_graph(k: int) -> None:
    """The same graph, less its compare steps, listed state by state; two of the specs."""
    from pyModelChecking import CTL, Kripke

    start = (False, False, (False,) * k)
    allocated = [(c, True, rs) for c in (False, True) for rs in product((False, True), repeat=k)]
    rest = (True, True, (False,) * k)
    edges = [(s, t) for s in (start, *allocated) for t in ([rest] if s[0] else allocated)]
    labels = {state: {"ended"} for state in allocated if state[0]}
    graph = Kripke(S0=[start], R=edges, L=labels)
    for spec in (CTL.AG(CTL.Imply("ended", CTL.AX("ended"))), CTL.AG(CTL.EF("ended"))):
        assert start in CTL.modelcheck(graph, spec)


def long_run(k: int, iterations: int) -> smvgen.Trace:
    """Two objects a cluster. One strays into another cluster, and returns in the next iteration."""
    rng = np.random.default_rng(0)
    home = np.repeat(np.arange(k, dtype=np.int32), 2)
    steps = [Step(np.arange(2 * k), home)]
    while len(steps) < iterations:
        row = rng.integers(2 * k, size=1)
        steps += [Step(row, (home[row] + 1) % k), Step(row, home[row])]
    X = (10.0 * home + rng.random(2 * k))[:, None]
    return smvgen.Trace(History.of_steps(2 * k, steps[:iterations]), Space.of(X), converged=True)


def wandering(iterations: int) -> tuple[np.ndarray, np.ndarray]:
    """A history and its data. One object moves in each iteration, so no proposition is regular."""
    rng = np.random.default_rng(0)
    history = np.empty((iterations, 60), int)
    history[0] = np.arange(60) % 3
    for step in range(1, iterations):
        history[step] = history[step - 1]
        history[step, rng.integers(3, 60)] = rng.integers(3)
    return history, rng.normal(size=(60, 2))


def _check_history(iterations: int) -> float:
    history, X = wandering(iterations)
    return seconds(lambda: str(smvgen.check(smvgen.Trace.from_labels(history, X))), 1)


def _check_long_run() -> None:
    assert smvgen.check(long_run(10_000, 30_000), checks=["process"]).process.violations


def _worker_gigabytes() -> float:
    status = Path(f"/proc/{_idle[-1].child.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def measure() -> Iterator[Row]:
    engine = PyNuSMV()
    settings = Settings(checks=["process"])
    rendered = render((long_run(10_000, 30_000),), settings)
    with tempfile.NamedTemporaryFile("w", suffix=".smv") as model:
        model.write(rendered.smv)
        model.flush()
        command = [installation.prefix() / "bin/python3.6", "-c", BARE, model.name]
        bare = seconds(lambda: subprocess.run(command, check=True))
    work = "run model, k = 10,000, 30,000 iterations"
    ours = seconds(lambda: check_rendered(rendered, settings, engine))
    yield cost(f"{work}: check, decode and explain", ours, bare, "bare PyNuSMV", 2)
    whole = seconds(_check_long_run, 1)
    yield cost("the same from the trace, indices and rendering included", whole, bare, "bare", None)
    peak = _worker_gigabytes() + peak_gigabytes(_check_long_run)
    yield memory("the same: peak of smvgen plus its worker", peak, 1)

    short, long = map(_check_history, (10_000, 100_000))
    yield cost("a history of 100,000 iterations", long, short, "one of 10,000", 12)

    ours, theirs = seconds(lambda: symbolic_graph(2_000)), seconds(lambda: explicit_graph(10), 1)
    yield speedup("program graph, k = 2,000", ours, theirs, "pyModelChecking at k = 10", 1)
    largest = seconds(lambda: symbolic_graph(10_000), 1)
    yield Row("program graph, k = 10,000", f"{largest:.3g} s", "completes", True)
