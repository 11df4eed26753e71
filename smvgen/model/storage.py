"""A Model as JSON, so that a stored run is explained by the very model that was checked."""

import json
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
        document["runs"] = tuple(map(_run, document["runs"]))
        document["propositions"] = {
            name: Proposition(tuple((int(a), int(b)) for a, b in item["ranges"]), item["meaning"])
            for name, item in document["propositions"].items()
        }
        document["specs"] = tuple(
            Spec(item["name"], parse(item["formula"]), Role(item["role"]), item["meaning"])
            for item in document["specs"]
        )
        return Model(**document)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"The stored model cannot be read: {error}") from error


def _run(item: dict[str, Any]) -> Run:
    dunn, diam = (tuple(map(float, item[index])) for index in ("dunn", "diam"))
    return Run(int(item["first"]), item["seed"], dunn, diam, tuple(item["moved"]))
