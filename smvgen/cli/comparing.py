"""`compare`: rank algorithms, cluster counts and given partitions on a table."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from joblib import parallel_config

from smvgen.api import comparing
from smvgen.cli.outcome import Outcome, Status, stored_note
from smvgen.cli.reading import column_names, table_from
from smvgen.errors import InputError
from smvgen.files import require_free


def compare(arguments: Namespace) -> Outcome:
    sweeping = {name: given for name in ("k", "seeds") if (given := getattr(arguments, name))}
    if arguments.labels and sweeping and not arguments.algorithms:
        raise InputError("--labels brings partitions made elsewhere: -k and --seeds need -a too.")
    if arguments.out:
        require_free(arguments.out, comparing.FILES)
    table = table_from(arguments, aside=column_names(arguments.labels) or ())
    algorithms: list[Any] = [table.aside] if table.aside else []
    if arguments.algorithms is not None:
        algorithms += [name.strip() for name in arguments.algorithms.split(",")]
    with _cluster(arguments.dask):
        comparison = comparing.compare(
            table,
            algorithms or None,
            **sweeping,
            metric=arguments.metric,
            n_jobs=arguments.jobs,
            engine=arguments.engine,
            timeout=arguments.timeout,
        )
    if arguments.out:
        comparison.save(arguments.out)
    status = Status.of(comparison.best.is_usable)
    return Outcome(comparison.__repr__, comparison.to_dict, status, stored_note(arguments.out))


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
