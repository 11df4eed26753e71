from smvgen.geometry.centres import nearest

__all__ = ["nearest"]
