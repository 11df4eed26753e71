"""The Result that users get, with every way of showing and storing it."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from smvgen import progress
from smvgen.api.assigning import Assignment, assign
from smvgen.api.repairing import repaired
from smvgen.api.stored import EVIDENCE, OBJECTS, REPORT_HTML, REPORT_JSON, Measured, run_contents
from smvgen.archives import write_archive
from smvgen.diagnosis.findings import Diagnosis, Verdict
from smvgen.errors import InputError
from smvgen.files import Content, write_folder
from smvgen.profiles.fitted import Fitted
from smvgen.profiles.predictor import Predictor
from smvgen.reports.document import report_dict
from smvgen.reports.objects import as_frame, object_columns, write_objects
from smvgen.reports.result import Result
from smvgen.reports.text import report_text
from smvgen.traces import Trace

FAIL_ON = ("structure", "process", "stability", "any", "never")


@dataclass(frozen=True, eq=False, repr=False)
class Report(Result):
    fitted: Fitted | None = field(default=None, kw_only=True)
    """What predicting needs, for a run whose trace has no estimator to tell it."""
    asked: Mapping[str, Any] = field(default_factory=dict, kw_only=True)
    """The keywords of this check that a repair's check takes over."""

    def passed(self, fail_on: str | None = None) -> bool:
        """Whether every spec of your own holds and the named verdict is valid.

        `fail_on` is structure, process, stability, any or never: by default the first checked.
        """
        return passed(self, fail_on)

    def repair(self, *, max_clusters: int | None = None, pin: Any = (), **options: Any) -> "Report":
        """The report on a better partition, with its `labels` and the `steps` that led to it.

        Trusted clusters keep their members and their names. If nothing better is found, this is
        the same run, and `unrepaired` says why.

        max_clusters: the most that the result may have.
        pin: the names of clusters that must stay exactly as they are.
        options: `check`'s. The checks, the engine and the truth are this report's unless given.
        """
        from smvgen.api.checking import check  # it builds Reports

        def checked(trace: Trace) -> Report:
            if trace is self.trace and not options:
                return self
            return replace(check(trace, **{**self.asked, **options}), fitted=self.fitted)

        return repaired(self.trace, self._predictor.fitted, checked, max_clusters, pin)

    def predict(self, rows: Any) -> NDArray[Any]:
        """The cluster of each raw row, or -1 for noise. Columns are matched by name.

        `rows` is a frame, an array or a path. They are prepared as the run's table was.
        """
        return self.trace.history.named(self._predictor.predict(rows))

    def assign(self, rows: Any, **reading: Any) -> Assignment:
        """As `predict`, with each row's id and whether it is unlike anything in the run.

        `reading` takes `id`, `missing`, and `read_table`'s options for how a file is written.
        """
        return assign(self._predictor, rows, **reading)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.trace, self.fitted or Fitted.of(self.estimator))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return report_dict(self)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each object: id, source row, cluster and suspicion."""
        return as_frame(object_columns(self))

    def to_html(self) -> str:
        """One self-contained page."""
        from smvgen.reports.html import report_html

        return report_html(self)

    def plot(self) -> Any:
        """A Matplotlib figure of the index curves and the objects. Needs the `plot` extra."""
        from smvgen.reports.plots import plot_report

        return plot_report(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write what `--out` writes."""
        progress.tell("Writing the reports")
        contents: dict[str, Content] = {
            **run_contents(self.traces, self.model, self.smv, self.fitted),
            EVIDENCE: partial(write_archive, Measured(self.evidence, self.resamples)),
            REPORT_JSON: json.dumps(self.to_dict(), allow_nan=False) + "\n",
            REPORT_HTML: self.to_html(),
            OBJECTS: partial(write_objects, self),
        }
        write_folder(Path(folder), contents)

    def __repr__(self) -> str:
        return report_text(self)

    def _repr_html_(self) -> str:
        from smvgen.reports.html import framed

        return framed(self.to_html())


def passed(found: Result | Diagnosis, fail_on: str | None) -> bool:
    verdicts = {
        "structure": found.structure,
        "process": found.process,
        "stability": found.stability,
    }
    checked = [name for name, verdict in verdicts.items() if verdict]
    if fail_on is not None and fail_on not in FAIL_ON:
        raise InputError(f"Cannot fail on {fail_on!r}: use one of {', '.join(FAIL_ON)}.")
    gates = {None: checked[:1], "any": checked, "never": []}.get(fail_on, [str(fail_on)])
    if not set(gates) <= set(checked):
        raise InputError(f"Cannot fail on the {fail_on} verdict, because it was not checked.")
    return all(spec.holds for spec in found.specs) and all(
        verdict.verdict is Verdict.VALID
        for name, verdict in verdicts.items()
        if verdict and name in gates
    )
