"""The checked timeline that users get, and the folder that holds it."""

import json
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvgen import progress
from smvgen.api.stored import LINEAGE, MODEL_JSON, MODEL_SMV, REPORT_HTML, REPORT_JSON
from smvgen.archives import read_archive, write_archive
from smvgen.arrays import NOISE
from smvgen.diagnosis.answers import Answers
from smvgen.diagnosis.timeline import in_periods
from smvgen.errors import InputError, OutputError
from smvgen.files import Content, read_text, write_folder
from smvgen.model.chains import fingerprint_of
from smvgen.model.model import Model, Role
from smvgen.model.rendering import render_model
from smvgen.model.storage import model_from_json, model_to_json
from smvgen.model.timeline import identity_of
from smvgen.reports.moves import MOVE_COLUMNS, move_rows, write_moves
from smvgen.reports.objects import as_frame
from smvgen.reports.timeline import Tracked
from smvgen.reports.timeline_document import timeline_dict
from smvgen.reports.timeline_text import timeline_text
from smvgen.tracking import Lineage, members

MOVES = "moves.csv"
FILES = (MODEL_SMV, MODEL_JSON, LINEAGE, REPORT_JSON, REPORT_HTML, MOVES)
FAIL_ON = ("any", "never")


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Tracked):
    @classmethod
    def of(cls, lineage: Lineage, answers: Answers) -> "Timeline":
        return cls(
            lineage=lineage,
            model=answers.model,
            engine=answers.engine,
            built_in=[in_periods(spec, lineage) for spec in answers.results(Role.TIMELINE)],
            specs=[in_periods(spec, lineage) for spec in answers.own()],
            edited=answers.edited,
            missing=answers.missing,
        )

    @property
    def labels(self) -> list[NDArray[Any]]:
        """For each period, the cluster of each object under its lasting name. -1 is noise."""
        numeric = all(isinstance(name, int) for name in self.lineage.names)
        names = np.array([*self.lineage.names, NOISE], np.int64 if numeric else object)
        return [names[members.codes_in(period.members.unpacked())] for period in self.periods]

    @property
    def smv(self) -> str:
        return render_model(self.model)

    def passed(self, fail_on: str | None = None) -> bool:
        """Whether every spec holds. With "never", only your own have to. An edited model fails."""
        if fail_on not in (None, *FAIL_ON):
            raise InputError(f"A timeline has no {fail_on} verdict: fail on any or never.")
        if self.edited or not all(spec.holds for spec in self.specs):
            return False
        return fail_on == "never" or (not self.missing and all(x.holds for x in self.checks))

    def moves(self) -> Any:
        """A pandas frame of every object that moved, joined or left."""
        rows = np.array([*move_rows(self.lineage)], object).reshape(-1, 5)
        return as_frame(dict(zip(MOVE_COLUMNS, rows.T, strict=True)))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return timeline_dict(self)

    def to_html(self) -> str:
        """One self-contained page."""
        from smvgen.reports.html.timeline import timeline_html

        return timeline_html(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write what `--out` writes."""
        progress.tell("Writing the timeline")
        require_no_period_lost(
            Path(folder), stored_lineage(Path(folder)), [x.name for x in self.periods]
        )
        contents: dict[str, Content] = {
            MODEL_SMV: self.smv,
            MODEL_JSON: model_to_json(self.model),
            LINEAGE: partial(write_archive, self.lineage),
            REPORT_JSON: json.dumps(self.to_dict(), allow_nan=False) + "\n",
            REPORT_HTML: self.to_html(),
            MOVES: partial(write_moves, self.lineage),
        }
        write_folder(Path(folder), contents)

    def __repr__(self) -> str:
        return timeline_text(self)

    def _repr_html_(self) -> str:
        from smvgen.reports.html import framed

        return framed(self.to_html())


def is_timeline(folder: Any) -> bool:
    return isinstance(folder, str | os.PathLike) and Path(folder, LINEAGE).is_file()


def stored_lineage(folder: Path) -> Lineage:
    """Empty if the folder holds no timeline."""
    return read_archive(Lineage, folder / LINEAGE) if is_timeline(folder) else Lineage()


def open_timeline(folder: Path) -> tuple[Lineage, Model]:
    lineage = read_archive(Lineage, folder / LINEAGE)
    model = model_from_json(read_text(folder / MODEL_JSON))
    if model.fingerprint != fingerprint_of(
        identity_of(lineage), model.propositions, model.encoding
    ):
        raise InputError(f"{MODEL_JSON} and {LINEAGE} in {folder} are not of the same timeline.")
    return lineage, model


def require_no_period_lost(folder: Path, stored: Lineage, names: list[str]) -> None:
    """The runs of old periods may be long gone, and then the timeline is all that is left."""
    if lost := [period.name for period in stored.periods if period.name not in set(names)]:
        raise OutputError(
            f"{folder} holds a timeline with the period {lost[0]}, which this one lacks. "
            "To add periods to it, give it as the first of them. Otherwise write somewhere else."
        )
