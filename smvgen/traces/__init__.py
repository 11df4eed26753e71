"""A run's assignments: built from labels, held as changes, stored in one file."""

from smvgen.traces.alignment import aligned_history
from smvgen.traces.content import Origin
from smvgen.traces.history import History, Step
from smvgen.traces.storage import write_traces
from smvgen.traces.trace import Trace, read_traces

__all__ = ["History", "Origin", "Step", "Trace", "aligned_history", "read_traces", "write_traces"]
