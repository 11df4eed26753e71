"""Distances between objects, and what follows from them without any clustering."""

from smvgen.geometry.space import Space

__all__ = ["Space"]
