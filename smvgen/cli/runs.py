"""`verify` and `render`: the commands that start from a table."""

from argparse import Namespace

from smvgen.api import checking, modelling
from smvgen.api.stored import ALL_FILES, RUN_FILES, run_contents
from smvgen.cli.graph import write_smv
from smvgen.cli.outcome import Outcome, Status
from smvgen.cli.reading import table_from
from smvgen.cli.recording import traces_from
from smvgen.cli.settings import settings_from
from smvgen.engines.choice import choose_engine
from smvgen.errors import InputError
from smvgen.files import require_free, write_folder


def verify(arguments: Namespace) -> Outcome:
    settings = settings_from(arguments)
    if arguments.fail_on in modelling.CHECKS and arguments.fail_on not in settings.checks:
        raise InputError(f"--fail-on {arguments.fail_on} needs that verdict among the --checks.")
    if arguments.out:
        require_free(arguments.out, ALL_FILES)
    table = table_from(arguments)
    engine = choose_engine(arguments.engine)
    traces = traces_from(arguments, table)
    report = checking.check_traces(traces, settings, table.truth, engine, arguments.timeout)
    if arguments.out:
        report.save(arguments.out)
    return Outcome(report.__repr__, report.to_dict, Status.of(report.passed(arguments.fail_on)))


def render(arguments: Namespace) -> Outcome:
    settings, out = settings_from(arguments), arguments.out
    if out and out.suffix != ".smv":
        require_free(out, RUN_FILES)
    rendered = modelling.render(tuple(traces_from(arguments, table_from(arguments))), settings)
    if not out:
        return Outcome(lambda: rendered.smv)
    if out.suffix == ".smv":
        write_smv(out, rendered.smv)
    else:
        write_folder(out, run_contents(rendered.traces, rendered.model, rendered.smv))
    return Outcome(lambda: f"Wrote {out}")
