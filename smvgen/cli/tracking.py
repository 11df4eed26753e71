"""`track`: follow clusters through stored runs, or through the periods of one long table."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

from smvgen.api import periods, timeline, tracking
from smvgen.cli.options.tracking import long_table
from smvgen.cli.outcome import Outcome, Status, stored_note
from smvgen.cli.reading import table_options
from smvgen.cli.recording import traces_from
from smvgen.cli.settings import specs_from
from smvgen.errors import InputError
from smvgen.files import require_free
from smvgen.tables import Table, read_periods
from smvgen.traces import Trace


def track(arguments: Namespace) -> Outcome:
    specs, out, done = specs_from(arguments), arguments.out, None
    earlier, rest = tracking.carried_on((None, path) for path in (arguments.data, *arguments.more))
    if out:
        require_free(out, timeline.FILES)
    given = list(_periods(arguments, rest))
    if out and not earlier.lineage.periods:
        done = timeline.stored_lineage(out)
        timeline.require_no_period_lost(out, done, [period.name or "" for period in given])
    found = tracking.follow(
        earlier, given, specs, dict(arguments.names), arguments.engine, arguments.timeout, done
    )
    if out:
        found.save(out)
    status = Status.of(found.passed(arguments.fail_on))
    return Outcome(found.__repr__, found.to_dict, status, stored_note(arguments.out))


def _periods(arguments: Namespace, paths: tracking.Named) -> Iterator[periods.Given]:
    chosen = _chosen_options(arguments)
    if arguments.time is None:
        if chosen:
            option = next(iter(chosen)).replace("_", "-")
            dashes = "-" if len(option) == 1 else "--"
            raise InputError(f"{dashes}{option} is for one long table, so it needs --time.")
        return periods.given_periods(paths)
    if refused := chosen.keys() & {"history", "restarts"}:
        raise InputError(f"--{min(refused)} is about one run, so it does not apply to --time.")

    def from_table(path: str) -> Iterator[periods.Given]:
        tables = read_periods(path, arguments.time, **table_options(arguments))
        return periods.given_tables(tables, partial(_clustered, arguments), repr(chosen))

    return periods.given_periods(paths, from_table)


def _clustered(arguments: Namespace, table: Table) -> Trace:
    return traces_from(arguments, table)[0]


def _chosen_options(arguments: Namespace) -> dict[str, Any]:
    """Those for reading and clustering a table that are not at their defaults."""
    parser = ArgumentParser()
    long_table(parser)
    defaults = vars(parser.parse_args([arguments.data]))
    return {
        name: value
        for name, default in defaults.items()
        if (value := getattr(arguments, name)) != default
    }
