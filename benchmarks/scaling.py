"""python -m benchmarks.scaling FILE.png: time against k, for symbolic and explicit checking."""

import sys
from functools import partial

from matplotlib.figure import Figure

from benchmarks.engines import explicit_graph, long_run, symbolic_graph
from benchmarks.harness import seconds
from smvgen.api.modelling import Settings, render
from smvgen.diagnosis.replay import watched_names
from smvgen.engines.choice import choose_engine
from smvgen.engines.protocol import Question

LARGE = (2, 10, 30, 100, 300, 1_000, 3_000, 10_000)


def run_model_seconds(engine: str, k: int) -> float:
    rendered = render((long_run(k, 300),), Settings(checks=["process"]))
    question = Question(rendered.smv, rendered.model, watched_names(rendered.model))
    return seconds(partial(choose_engine(engine).ask, question))


def main(path: str) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    graph, run = figure.subplots(1, 2, sharey=True)
    symbolic_graph(1)
    times = [seconds(partial(symbolic_graph, k), 1) for k in LARGE]
    graph.loglog(LARGE, times, "o-", label="symbolic: PyNuSMV")
    small = range(2, 12)
    times = [seconds(partial(explicit_graph, k), 1) for k in small]
    graph.loglog(small, times, "s--", label="explicit: pyModelChecking")
    graph.set(title="Program graph (over $2^k$ states)", ylabel="seconds")
    for engine, style, label in (
        ("pynusmv", "o-", "symbolic: PyNuSMV"),
        ("explicit", "s--", "explicit: built in"),
    ):
        run.loglog(LARGE, [run_model_seconds(engine, k) for k in LARGE], style, label=label)
    run.set(title="Run model (300 iterations, 302 states)")
    for axes in (graph, run):
        axes.set(xlabel="clusters, k")
        axes.legend()
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
