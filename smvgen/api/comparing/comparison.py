"""The Ranking that users get, with every way of showing and storing it."""

import json
import os
from pathlib import Path
from typing import Any

from smvgen.files import write_folder
from smvgen.reports.objects import as_frame
from smvgen.reports.ranking import Ranking, ranking_dict, ranking_text

FILES = ("comparison.json", "comparison.html")


class Comparison(Ranking):
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return ranking_dict(self)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each run, the best first. Failed runs have an `error`."""
        rows = [
            {"rank": rank, **vars(run), **run.indices, "error": None}
            for rank, run in enumerate(self.runs, 1)
        ]
        frame = as_frame([*rows, *map(vars, self.failures)]).drop(columns=["indices", "engine"])
        return frame.astype(dict.fromkeys(("rank", "k", "seed", "clusters"), "Int64"))

    def to_html(self) -> str:
        """One self-contained page."""
        from smvgen.reports.html import comparison_html

        return comparison_html(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write what `--out` writes."""
        contents = json.dumps(self.to_dict(), allow_nan=False) + "\n", self.to_html()
        write_folder(Path(folder), dict(zip(FILES, contents, strict=True)))

    def __repr__(self) -> str:
        return ranking_text(self)

    def _repr_html_(self) -> str:
        from smvgen.reports.html import framed

        return framed(self.to_html())
