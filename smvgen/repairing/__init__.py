"""From a verdict to a better clustering: a repair, and advice that has been tried."""

from smvgen.repairing.advice import Advice, advise
from smvgen.repairing.changes import Action, Change, Step, steps_of
from smvgen.repairing.mending import Obstacle, mend

__all__ = ["Action", "Advice", "Change", "Obstacle", "Step", "advise", "mend", "steps_of"]
