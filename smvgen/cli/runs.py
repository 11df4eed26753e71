"""`verify`, `repair` and `render`: the commands that start from a table."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial

from smvgen.api import checking, modelling
from smvgen.api.repairing import repaired, require_cap
from smvgen.api.report import Report
from smvgen.api.stored import ALL_FILES, RUN_FILES, run_contents
from smvgen.cli.graph import write_smv
from smvgen.cli.outcome import Outcome, Status, stored_note
from smvgen.cli.reading import table_from
from smvgen.cli.recording import traces_from
from smvgen.cli.settings import settings_from
from smvgen.engines.choice import choose_engine
from smvgen.errors import InputError
from smvgen.files import require_free, write_folder
from smvgen.profiles.fitted import Fitted
from smvgen.traces import Trace


def verify(arguments: Namespace) -> Outcome:
    traces, check = _prepared(arguments)
    return _reported(arguments, check(traces))


def repair(arguments: Namespace) -> Outcome:
    require_cap(arguments.max_clusters)
    if arguments.restarts != 1:
        raise InputError("A repair starts from one run, so --restarts does not apply.")
    (trace,), check = _prepared(arguments)
    fitted = Fitted.of(trace.estimator)
    return _reported(
        arguments, repaired(trace, fitted, check, arguments.max_clusters, arguments.pin)
    )


def _prepared(arguments: Namespace) -> tuple[list[Trace], Callable[..., Report]]:
    """The runs, and how to check them. What can be refused is refused before the long work."""
    settings = settings_from(arguments)
    if arguments.fail_on in modelling.CHECKS and arguments.fail_on not in settings.checks:
        raise InputError(f"--fail-on {arguments.fail_on} needs that verdict among the --checks.")
    if arguments.out:
        require_free(arguments.out, ALL_FILES)
    table = table_from(arguments)
    engine = choose_engine(arguments.engine)
    check = partial(
        checking.check_traces,
        settings=settings,
        truth=table.truth,
        engine=engine,
        timeout=arguments.timeout,
    )
    return traces_from(arguments, table), check


def _reported(arguments: Namespace, report: Report) -> Outcome:
    if arguments.out:
        report.save(arguments.out)
    status = Status.of(report.passed(arguments.fail_on))
    return Outcome(report.__repr__, report.to_dict, status, stored_note(arguments.out))


def render(arguments: Namespace) -> Outcome:
    settings, out = settings_from(arguments), arguments.out
    if out and out.suffix != ".smv":
        require_free(out, RUN_FILES)
    rendered = modelling.render(tuple(traces_from(arguments, table_from(arguments))), settings)
    if not out:
        return Outcome(lambda: rendered.smv)
    if out.suffix == ".smv":
        write_smv(out, rendered.smv)
        return Outcome(lambda: f"Wrote {out}")
    write_folder(out, run_contents(rendered.traces, rendered.model, rendered.smv))
    return Outcome(lambda: f"Wrote {out}", remark=stored_note(out))
