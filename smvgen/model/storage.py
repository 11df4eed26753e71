"""A Model as JSON, so that a stored run is explained by the very model that was checked."""

import json
from collections.abc import Iterator
from typing import Any

from smvgen.errors import InputError
from smvgen.model.ctl import parse
from smvgen.model.model import Model, Proposition, Role, Run, Spec

FORMAT = 1


def model_to_json(model: Model) -> str:
    document = {
        "format": FORMAT,
        **vars(model),
        # Text keeps nan and inf within strict JSON.
        "runs": [
            {**vars(run), "dunn": list(map(repr, run.dunn)), "diam": list(map(repr, run.diam))}
            for run in model.runs
        ],
        "propositions": {name: vars(value) for name, value in model.propositions.items()},
        "specs": [{**vars(spec), "formula": str(spec.formula)} for spec in model.specs],
    }
    return json.dumps({key: value for key, value in document.items() if key[0] != "_"}) + "\n"


def model_from_json(text: str) -> Model:
    try:
        document = json.loads(text)
        if (version := document.pop("format")) != FORMAT:
            raise ValueError(f"its format is {version!r}, and this smvgen reads format {FORMAT}")
        document["runs"] = tuple(_runs(document["runs"]))
        known = document["propositions"] = {
            name: Proposition(tuple((int(a), int(b)) for a, b in item["ranges"]), item["meaning"])
            for name, item in document["propositions"].items()
        }
        document["specs"] = tuple(
            Spec(item["name"], parse(item["formula"], known), Role(item["role"]), item["meaning"])
            for item in document["specs"]
        )
        return Model(**document)
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise InputError(f"The stored model cannot be read: {error}") from error


def _runs(items: list[dict[str, Any]]) -> Iterator[Run]:
    first = 1
    for item in items:
        dunn, diam = (tuple(map(float, item[index])) for index in ("dunn", "diam"))
        run = Run(first, item["seed"], dunn, diam, tuple(map(int, item["moved"])))
        if item["first"] != first or not len(dunn) == len(diam) == len(run):
            raise ValueError("its runs do not fit together")
        first = run.done + 1
        yield run
