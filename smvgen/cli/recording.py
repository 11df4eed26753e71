"""The run options -> Traces."""

from argparse import Namespace
from dataclasses import replace

from smvgen.api import checking
from smvgen.errors import InputError
from smvgen.tables import Table, read_history
from smvgen.traces import Trace


def traces_from(arguments: Namespace, table: Table) -> list[Trace]:
    if arguments.history or arguments.labels:
        return [_imported(arguments, table)]
    if arguments.not_converged:
        raise InputError("--not-converged describes a --history, and none was given.")
    from smvgen.recorders import build_estimator

    settings = dict(arguments.set)
    if arguments.metric:
        settings["metric"] = arguments.metric
    name = arguments.algorithm or "kmeans"
    estimator, notes = build_estimator(name, table, arguments.k, arguments.seed, settings)
    first, *others = checking.record_restarts(estimator, table, arguments.restarts)
    origin = replace(first.origin, notes=(*notes, *first.origin.notes))
    return [replace(first, origin=origin), *others]


def _imported(arguments: Namespace, table: Table) -> Trace:
    clashes = {
        "-a": arguments.algorithm,
        "-k": arguments.k is not None,
        "--set": arguments.set,
        "--restarts": arguments.restarts != 1,
        "--labels": arguments.history and arguments.labels,
    }
    if clash := next((option for option, given in clashes.items() if given), None):
        source = "--history" if arguments.history else "--labels"
        raise InputError(f"{source} brings a run made elsewhere, so {clash} does not apply.")
    if not arguments.history:
        trace = checking.labelled(table.labels, table, metric=arguments.metric)
        return replace(trace, converged=not arguments.not_converged)
    history = read_history(arguments.history, table, encoding=arguments.text_encoding)
    metric = arguments.metric or "euclidean"
    return Trace.from_labels(history, table, converged=not arguments.not_converged, metric=metric)
