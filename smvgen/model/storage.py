"""A Model as JSON, so that a stored run is explained by the very model that was checked.

Format 2 added the kind, the resamples, the states' labels, a repair's trust and the specs as they
were written.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from smvgen.errors import InputError
from smvgen.model.model import Model, Proposition, Ranges, Resampling, Role, Run, Spec
from smvgen.model.parsing import parse_printed

FORMAT = 2
_CURVES = ("dunn", "diam", "trust")


def model_to_json(model: Model) -> str:
    resampling = model.resampling
    document = {
        "format": FORMAT,
        "kind": model.kind,
        "title": model.title,
        "runs": [
            vars(run) | {name: _as_text(getattr(run, name)) for name in _CURVES}
            for run in model.runs
        ],
        "resampling": resampling
        and vars(resampling) | {"jaccard": list(map(_as_text, resampling.jaccard))},
        "propositions": {name: vars(value) for name, value in model.propositions.items()},
        "specs": [vars(spec) | {"formula": str(spec.formula)} for spec in model.specs],
        "growing": model.growing,
        "encoding": model.encoding,
        "fingerprint": model.fingerprint,
    }
    return json.dumps(document) + "\n"


def model_from_json(text: str) -> Model:
    try:
        return _model(json.loads(text))
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise InputError(f"The stored model cannot be read: {error}") from error


def _as_text(numbers: Iterable[float]) -> list[str]:
    """Text keeps nan and inf within strict JSON."""
    return list(map(repr, numbers))


def _model(document: dict[str, Any]) -> Model:
    if (version := document["format"]) not in (1, FORMAT):
        raise ValueError(f"its format is {version!r}, and this smvgen reads up to {FORMAT}")
    if (kind := document.get("kind", "run")) not in ("run", "timeline"):
        raise ValueError(f"its kind is {kind!r}")
    known = {
        name: Proposition(tuple((int(a), int(b)) for a, b in item["ranges"]), item["meaning"])
        for name, item in document["propositions"].items()
    }
    specs = tuple(
        Spec(
            item["name"],
            parse_printed(item["formula"], known),
            Role(item["role"]),
            item["meaning"],
            str(item.get("written", "")),
        )
        for item in document["specs"]
    )
    stored = document.get("resampling")
    model = Model(
        title=document["title"],
        runs=tuple(_runs(document["runs"], with_indices=kind == "run")),
        propositions=known,
        specs=specs,
        growing=document["growing"],
        encoding=document["encoding"],
        fingerprint=document["fingerprint"],
        kind=kind,
        resampling=_resampling(stored, known) if stored else None,
    )
    if not model.runs or not all(_in_order(x.ranges, model.n_states) for x in known.values()):
        raise ValueError("its propositions and its states do not fit together")
    return model


def _in_order(ranges: Ranges, n_states: int) -> bool:
    edges = [0, *(edge for low, high in ranges for edge in (low, high + 1)), n_states]
    return edges == sorted(edges)


def _runs(items: list[dict[str, Any]], with_indices: bool) -> Iterator[Run]:
    first = 1
    for item in items:
        dunn, diam, trust = (tuple(map(float, item.get(name, ()))) for name in _CURVES)
        labels = tuple(map(str, item.get("labels", ())))
        run = Run(tuple(map(int, item["moved"])), dunn, diam, item["seed"], labels, first, trust)
        measured = len(run) if with_indices else len(dunn)
        fitting = len(dunn) == len(diam) == measured and len(trust) in (0, len(run))
        if item["first"] != first or not fitting:
            raise ValueError("its runs do not fit together")
        first = run.done + 1
        yield run


def _resampling(item: dict[str, Any], known: Collection[str]) -> Resampling:
    clusters, indices = tuple(item["clusters"]), tuple(map(int, item["indices"]))
    jaccard = tuple(tuple(map(float, row)) for row in item["jaccard"])
    named = all(f"{family}[{i}]" in known for family in ("stable", "lost") for i in indices)
    if not named or any(len(row) != len(clusters) for row in (indices, *jaccard)):
        raise ValueError("its resamples do not fit together")
    return Resampling(clusters, indices, jaccard)
