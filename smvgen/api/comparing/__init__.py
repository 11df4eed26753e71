"""`compare`: many runs on one dataset, ranked."""

from smvgen.api.comparing.comparison import FILES, Comparison
from smvgen.api.comparing.sweep import compare

__all__ = ["FILES", "Comparison", "compare"]
