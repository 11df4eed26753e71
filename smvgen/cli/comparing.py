"""`compare`: rank algorithms and cluster counts on a table."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from joblib import parallel_config

from smvgen.api import comparing
from smvgen.cli.options.table import table as table_options
from smvgen.cli.outcome import Outcome, Status
from smvgen.cli.reading import table_from
from smvgen.diagnosis.findings import Verdict
from smvgen.errors import InputError
from smvgen.files import require_free


def compare(arguments: Namespace) -> Outcome:
    if arguments.out:
        require_free(arguments.out, comparing.FILES)
    table = table_from(arguments)
    with _cluster(arguments.dask):
        comparison = comparing.compare(
            table,
            [name.strip() for name in arguments.algorithms.split(",")],
            arguments.k,
            arguments.seeds,
            n_jobs=arguments.jobs,
            engine=arguments.engine,
            timeout=arguments.timeout,
        )
    comparison = replace(comparison, command=shlex.join(_verify_words(arguments)))
    if arguments.out:
        comparison.save(arguments.out)
    status = Status.of(comparison.best.structure is Verdict.VALID)
    return Outcome(comparison.__repr__, comparison.to_dict, status)


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--dask needs Dask: run `pip install distributed`.") from error
    try:
        client = Client(address)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client, parallel_config(backend="dask"):
        yield


def _verify_words(arguments: Namespace) -> Iterator[str]:
    """The command that reads the table in the same way."""
    yield from ("smvgen", "verify", arguments.data)
    parser = ArgumentParser()
    table_options(parser)
    for name, default in vars(parser.parse_args(["DATA"])).items():
        value = getattr(arguments, name)
        if name == "data" or value == default:
            continue
        option = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        text = ",".join(value) if isinstance(value, list) else value
        yield option if isinstance(value, bool) else f"{option}={text}"
