"""A search, such as GridSearchCV, is checked by the estimator that it chose."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from sklearn.base import clone

from smvgen.progress import tell
from smvgen.recorders.inspection import as_json, is_fitted, is_pipeline, is_search, last_step
from smvgen.recorders.job import refusals_of
from smvgen.recorders.seeds import seeded
from smvgen.tables import Table


def settled(estimator: Any, X: Any, params: Mapping[str, Any]) -> tuple[Any, tuple[str, ...]]:
    """The estimator with the winner in the place of a search, and notes on how it was chosen."""
    search = last_step(estimator)
    if not is_search(search):
        return estimator, ()
    prefitted, notes = is_fitted(search), tuple[str, ...]()
    if not prefitted:
        estimator, notes = seeded(estimator)
        search = last_step(estimator)
        tell(f"Fitting {type(search).__name__}")
        with refusals_of(search):
            estimator.fit(X.features if isinstance(X, Table) else X, **params)
    if prefitted and hasattr(search, "best_estimator_"):
        winner = search.best_estimator_
    else:
        chosen = clone(search.best_params_, safe=False)
        winner = clone(search.estimator, safe=False).set_params(**chosen)
    choices = ", ".join(f"{key} = {_shown(value)}" for key, value in search.best_params_.items())
    whole, later = settled(ending_in(estimator, winner), X, params)
    return whole, (
        *notes,
        f"{type(search).__name__} chose {choices or 'its only candidate'}.",
        *later,
    )


def ending_in(whole: Any, last: Any) -> Any:
    """Like the Pipeline, but with another last step."""
    if not is_pipeline(whole):
        return last
    whole, (name, inner) = copy(whole), whole.steps[-1]
    whole.steps = [*whole.steps[:-1], (name, ending_in(inner, last))]
    return whole


def _shown(value: Any) -> str:
    return type(value).__name__ if hasattr(value, "get_params") else str(as_json(value))
