"""Names for the array types that pass between stages, and the two labels that name no cluster."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.intp]
"""Positions of objects, from 0."""
Codes: TypeAlias = NDArray[np.int32]
"""A cluster for each object: a number from 0, NOISE or PENDING."""

NOISE = -1
PENDING = -2
