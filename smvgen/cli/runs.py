"""`verify` and `render`: the commands that start from a table."""

from argparse import Namespace
from dataclasses import replace

from smvgen.api import checking, modelling
from smvgen.api.stored import ALL_FILES, RUN_FILES, run_contents
from smvgen.cli.graph import write_smv
from smvgen.cli.outcome import Outcome, Status
from smvgen.cli.reading import table_from
from smvgen.engines.choice import choose_engine
from smvgen.errors import InputError
from smvgen.files import require_free, write_folder
from smvgen.tables import Table, read_history
from smvgen.traces import Origin, Trace


def verify(arguments: Namespace) -> Outcome:
    settings = _settings(arguments)
    if arguments.fail_on in modelling.CHECKS and arguments.fail_on not in settings.checks:
        raise InputError(f"--fail-on {arguments.fail_on} needs that verdict among the --checks.")
    if arguments.out:
        require_free(arguments.out, ALL_FILES)
    table = table_from(arguments)
    engine = choose_engine(arguments.engine)
    traces = _traces(arguments, table)
    report = checking.check_traces(traces, settings, table.truth, engine, arguments.timeout)
    if arguments.out:
        report.save(arguments.out)
    return Outcome(report.__repr__, report.to_dict, Status.of(report.passed(arguments.fail_on)))


def render(arguments: Namespace) -> Outcome:
    settings, out = _settings(arguments), arguments.out
    if out and out.suffix != ".smv":
        require_free(out, RUN_FILES)
    rendered = modelling.render(tuple(_traces(arguments, table_from(arguments))), settings)
    if not out:
        return Outcome(lambda: rendered.smv)
    if out.suffix == ".smv":
        write_smv(out, rendered.smv)
    else:
        write_folder(out, run_contents(rendered.traces, rendered.model, rendered.smv))
    return Outcome(lambda: f"Wrote {out}")


def _settings(arguments: Namespace) -> modelling.Settings:
    return modelling.Settings(
        checks=arguments.checks.split(","),
        specs=arguments.spec,
        tolerance=arguments.tolerance,
        encoding=arguments.encoding,
        templates=arguments.templates,
    )


def _traces(arguments: Namespace, table: Table) -> list[Trace]:
    if arguments.history or arguments.labels:
        return [_imported(arguments, table)]
    if arguments.not_converged:
        raise InputError("--not-converged describes a --history, and none was given.")
    from smvgen.recorders import build_estimator

    settings = dict(arguments.set)
    if arguments.metric not in (None, "euclidean"):
        settings["metric"] = arguments.metric
    name = arguments.algorithm or "kmeans"
    estimator, notes = build_estimator(name, table.features, arguments.k, arguments.seed, settings)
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
    history = (
        read_history(arguments.history, table, encoding=arguments.text_encoding)
        if arguments.history
        else [table.labels]
    )
    trace = Trace.from_labels(
        history,
        table,
        converged=not arguments.not_converged,
        metric=arguments.metric or "euclidean",
    )
    if arguments.history:
        return trace
    reason = "Only the final labels were given, so there is no process to check."
    return replace(trace, origin=Origin("imported labels", final_only=reason))
