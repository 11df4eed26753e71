"""Measured runs -> Model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from smvgen.errors import InputError
from smvgen.indices import Curves
from smvgen.model import propositions as truths
from smvgen.model.chains import Chain, assemble, fingerprint_of
from smvgen.model.facts import RunFacts, Scores
from smvgen.model.model import Encoding, Model, Proposition, Resampling, Run
from smvgen.model.propositions import Index, Truth, Values, lasting
from smvgen.model.specs import UNMEASURED, UNSTABLE_LOST, WEAK, run_specs
from smvgen.model.subscripts import cluster_indices
from smvgen.stability import Resamples
from smvgen.structure import RULES, Evidence
from smvgen.traces import History, Trace
from smvgen.traces.content import REPAIR

# Taken whichever checks are asked for, so that adding a check cannot break a user's proposition.
_BUILT_IN = ("done", "conclusive", "resampled", WEAK, UNMEASURED, UNSTABLE_LOST)


@dataclass(frozen=True)
class Measured:
    trace: Trace
    curves: Curves
    evidence: Evidence | None
    trust: Scores
    stability: Scores


def build_model(
    measured: Sequence[Measured],
    resamples: Resamples | None,
    *,
    checks: Sequence[str],
    specs: Sequence[str],
    propositions: Mapping[str, Values | Index],
    tolerance: float,
    encoding: Encoding,
) -> Model:
    """`resamples` are of the first run."""
    chains = [
        _chain(item, number if len(measured) > 1 else None, propositions, tolerance)
        for number, item in enumerate(measured)
    ]
    traces = [item.trace for item in measured]
    if len({chain.run.trends for chain in chains}) > 1:
        raise InputError("A repair and a clustering run cannot be restarts of each other.")
    return assemble(
        _title(traces[0]),
        chains,
        run_specs(checks, len(chains), repair=bool(chains[0].run.trust)),
        specs,
        identity=_identity(traces),
        indices=cluster_indices(traces[0].history.names),
        tolerance=tolerance,
        growing=not all(trace.deal.all() for trace in traces),
        encoding=encoding,
        resampling=_resampling(resamples, traces[0].history) if resamples else None,
    )


def fingerprint(traces: Sequence[Trace], labelled: Mapping[str, Proposition], encoding: str) -> str:
    return fingerprint_of(_identity(traces), labelled, encoding)


def _chain(
    item: Measured, restart: int | None, given: Mapping[str, Values | Index], tolerance: float
) -> Chain:
    trace = item.trace
    changed_in, moved = _changes(trace.history)
    dunn, diam = (tuple(curve.tolist()) for curve in item.curves)
    run = Run(moved, dunn, diam, trace.origin.seed, trust=_trust_of_repair(trace))
    facts = RunFacts(trace, moved, item.trust, item.stability)
    labelled = truths.of_process(trace, item.curves, tolerance)
    if run.trust:
        labelled |= truths.of_index("trust", np.array(run.trust), "up", tolerance)
    if item.evidence is not None:
        labelled |= _of_structure(item.evidence, len(run))
    if restart is not None:
        labelled |= _of_restart(restart, run)
    changes = _of_changes(trace.history, changed_in, facts.still_moving)
    taken = {*labelled, *changes, *_BUILT_IN, *(rule.proposition for rule in RULES)}
    return Chain(run, labelled | truths.of_user(trace, given, tolerance, taken) | changes, facts)


def _trust_of_repair(trace: Trace) -> tuple[float, ...]:
    """Empty for any other run."""
    if trace.origin.algorithm != REPAIR:
        return ()
    try:
        trust = np.array(trace.origin.parameters["trust"], np.float64).reshape(len(trace))
    except (KeyError, TypeError, ValueError):
        raise InputError("A repair's trace must give the trust after each iteration.") from None
    return tuple(trust.tolist())


def _of_structure(evidence: Evidence, length: int) -> dict[str, Truth]:
    last = np.arange(length) == length - 1
    faults = {
        rule.proposition: lasting(
            last & evidence.propositions[rule.proposition],
            f"the final partition breaks {rule.spec}",
            at_start=False,
        )
        for rule in RULES
    }
    meaning = "the evidence on the final partition is too weak for a verdict"
    return {**faults, WEAK: lasting(last & evidence.weak, meaning, False)}


def _of_restart(number: int, run: Run) -> dict[str, Truth]:
    throughout = np.ones(len(run), bool)
    conclusive = throughout & (not run.why_inconclusive)
    return {
        f"restart[{number}]": lasting(throughout, f"the run with seed {run.seed}", False),
        "conclusive": lasting(conclusive, "the run has a process to judge", False),
    }


def _changes(history: History) -> tuple[list[list[int]], tuple[int, ...]]:
    """The iterations, from 0, in which each cluster changed; and how many objects each moved."""
    by_cluster: list[list[int]] = [[] for _ in history.names]
    moved = []
    for iteration, moves in enumerate(history.moves()):
        codes = np.concatenate([moves.before, moves.after])
        touched = (
            set(codes.tolist()) if len(codes) < 200 else np.bincount(codes + 2).nonzero()[0] - 2
        )
        for code in touched:
            if code >= 0:
                by_cluster[code].append(iteration)
        moved.append(len(moves.rows))
    return by_cluster, tuple(moved)


def _of_changes(
    history: History, changed_in: list[list[int]], still_moving: int | None
) -> dict[str, Truth]:
    """A run that was cut off has not come to rest, so its `done` state repeats its last moves."""

    def truth(iterations: list[int], which: str) -> Truth:
        goes_on = iterations[-1:] == [still_moving]
        meaning = f"{which} gained or lost an object"
        return Truth(np.array(iterations, np.intp), meaning, at_end=goes_on)

    clusters = zip(cluster_indices(history.names).values(), history.names, changed_in, strict=True)
    return {
        "changed": truth(sorted(set().union(*changed_in)), "some cluster"),
        **{f"rs[{i}]": truth(iterations, f"cluster {name}") for i, name, iterations in clusters},
    }


def _resampling(resamples: Resamples, history: History) -> Resampling:
    index_of = cluster_indices(history.names)
    indices = tuple(index_of[name] for name in resamples.names)
    return Resampling(resamples.names, indices, tuple(map(tuple, resamples.jaccard.tolist())))


def _title(trace: Trace) -> str:
    return f"{trace.origin.algorithm} on {trace.source.name or f'{len(trace.space)} objects'}"


def _identity(traces: Sequence[Trace]) -> tuple[str, list[str]]:
    return traces[0].data_digest, [trace.history.digest for trace in traces]
