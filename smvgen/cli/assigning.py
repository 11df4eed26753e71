"""`assign`: place new rows in the clusters of a stored run."""

import io
import warnings
from argparse import Namespace

from smvgen import progress
from smvgen.api import assigning
from smvgen.api.stored import load_predictor
from smvgen.cli.outcome import Outcome
from smvgen.cli.reading import dialect_from


def assign(arguments: Namespace) -> Outcome:
    progress.tell("Reading the run")
    predictor = load_predictor(arguments.folder)
    reading = {"id": arguments.id, "missing": arguments.missing, **dialect_from(arguments)}
    assignment = assigning.assign(predictor, arguments.rows, **reading)
    if arguments.out:
        assignment.save(arguments.out)
        return Outcome(lambda: f"Wrote {arguments.out}. {assignment}")
    if assignment.source.dropped or assignment.unfamiliar.any():
        warnings.warn(repr(assignment), stacklevel=1)
    assignment.write(text := io.BytesIO())
    return Outcome(lambda: text.getvalue().decode().replace("\r\n", "\n"))
