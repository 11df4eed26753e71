"""Measured runs -> Model."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from smvgen.arrays import Flags, Rows
from smvgen.indices import Curves
from smvgen.model import propositions as truths
from smvgen.model.ctl import parse
from smvgen.model.model import Encoding, Model, Proposition, Run, as_ranges
from smvgen.model.propositions import Index, Truth, Values
from smvgen.model.specs import all_specs
from smvgen.structure import RULES, Evidence
from smvgen.traces import History, Trace


@dataclass(frozen=True)
class Measured:
    trace: Trace
    curves: Curves
    evidence: Evidence | None


def build_model(
    measured: Sequence[Measured],
    *,
    checks: Sequence[str],
    specs: Sequence[str],
    propositions: Mapping[str, Values | Index],
    tolerance: float,
    encoding: Encoding,
) -> Model:
    runs: list[Run] = []
    states: dict[str, list[Rows]] = defaultdict(list)
    meanings: dict[str, str] = {}
    for number, item in enumerate(measured):
        first = runs[-1].done + 1 if runs else 1
        changes, moved = _changes(item.trace.history)
        dunn, diam = (tuple(curve.tolist()) for curve in item.curves)
        run = Run(first, item.trace.origin.seed, dunn, diam, moved)
        lasting = _lasting(item, tolerance)
        if len(measured) > 1:
            lasting |= _of_restart(number, run)
        taken = {*lasting, *changes, "done", "conclusive", *(rule.proposition for rule in RULES)}
        lasting |= truths.of_user(item.trace, propositions, tolerance, taken)
        for name, truth in lasting.items():
            states[name].append(_states(truth, run))
            meanings[name] = truth.meaning
        for name, (iterations, meaning) in {"done": ([len(run)], _DONE), **changes}.items():
            states[name].append(first + np.array(iterations, np.intp))
            meanings[name] = meaning
        runs.append(run)
    labelled = {
        name: Proposition(as_ranges(np.concatenate(pieces).tolist()), meanings[name])
        for name, pieces in states.items()
    }
    traces = [item.trace for item in measured]
    return Model(
        title=_title(traces[0]),
        runs=tuple(runs),
        propositions=labelled,
        specs=all_specs(checks, len(runs), [parse(text, labelled) for text in specs]),
        growing=not all(trace.deal.all() for trace in traces),
        encoding=encoding,
        fingerprint=fingerprint(traces, labelled, encoding),
    )


def rs_names(history: History) -> list[str]:
    """The proposition for each cluster: by its own number if it has one, else by position."""
    numbered = all(isinstance(name, int) and 0 <= name < 2**31 - 1 for name in history.names)
    return [f"rs[{name if numbered else code}]" for code, name in enumerate(history.names)]


_DONE = "the state after the last iteration, which loops"


def _lasting(item: Measured, tolerance: float) -> dict[str, Truth]:
    """The propositions that keep the last iteration's value in the `done` state."""
    lasting = truths.of_process(item.trace, item.curves, tolerance)
    lasting["ended"] = Truth(lasting["conv"].flags & lasting["deal"].flags, "the run ended well")
    if item.evidence is not None:
        last: Flags = np.arange(len(item.trace)) == len(item.trace) - 1
        for rule in RULES:
            found = item.evidence.propositions[rule.proposition]
            meaning = f"the final partition breaks {rule.spec}"
            lasting[rule.proposition] = Truth(last & found, meaning)
    return lasting


def _of_restart(number: int, run: Run) -> dict[str, Truth]:
    conclusive = np.full(len(run), not run.why_inconclusive)
    return {
        f"restart[{number}]": Truth(np.ones(len(run), bool), f"the run with seed {run.seed}"),
        "conclusive": Truth(conclusive, "the run has a process to judge"),
    }


def _changes(history: History) -> tuple[dict[str, tuple[list[int], str]], tuple[int, ...]]:
    """The iterations, from 0, in which each cluster changed; and how many objects each moved."""
    by_cluster: list[list[int]] = [[] for _ in history.names]
    changed, moved = [], []
    for iteration, moves in enumerate(history.moves()):
        codes = np.concatenate([moves.before, moves.after])
        touched = (
            set(codes.tolist()) if len(codes) < 200 else np.bincount(codes + 2).nonzero()[0] - 2
        )
        clusters = [code for code in touched if code >= 0]
        for code in clusters:
            by_cluster[code].append(iteration)
        if clusters:
            changed.append(iteration)
        moved.append(len(moves.rows))
    changes = {
        name: (iterations, f"cluster {label} gained or lost an object")
        for name, label, iterations in zip(
            rs_names(history), history.names, by_cluster, strict=True
        )
    }
    return {"changed": (changed, "some cluster gained or lost an object"), **changes}, tuple(moved)


def _states(truth: Truth, run: Run) -> Rows:
    states = run.first + np.flatnonzero(np.append(truth.flags, truth.flags[-1]))
    return np.append(0, states) if truth.initially and run.first == 1 else states


def _title(trace: Trace) -> str:
    return f"{trace.origin.algorithm} on {trace.source.name or f'{len(trace.space)} objects'}"


def fingerprint(traces: Sequence[Trace], labelled: Mapping[str, Proposition], encoding: str) -> str:
    ranges = [(name, proposition.ranges) for name, proposition in labelled.items()]
    digests = [trace.history.digest for trace in traces]
    content = repr((traces[0].data_digest, digests, ranges, encoding))
    return f"run_{hashlib.sha256(content.encode()).hexdigest()[:16]}"
