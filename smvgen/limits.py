"""The largest inputs that smvgen takes. Anything larger is refused before the work starts."""

from smvgen.errors import LimitError

OBJECTS = 20_000_000
CLUSTERS = 100_000
ITERATIONS = 100_000
RESTARTS = 1_000
COMPARED_RUNS = 10_000
GRAPH_CLUSTERS = 14_000
SPEC_LENGTH = 10_000
SPEC_NESTING = 64
FILE_BYTES = 8 * 2**30
COLUMNS = 100_000
CATEGORIES = 1_000
ENCODED_CELLS = 500_000_000
STORED_TRACE_BYTES = 8 * 2**30


def require_within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"{count:,} {what} is past the limit of {limit:,}.")
