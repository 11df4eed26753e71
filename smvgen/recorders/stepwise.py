"""SOM and fuzzy c-means report their own iterations, so the recorded run is the plain fit."""

from smvgen.recorders.job import Fit, Job, Run, refusals_of
from smvgen.traces import History


def record(job: Job) -> Run:
    if isinstance(getattr(job.plan, "init", ""), str):
        job.require_seed()
    estimator = job.fresh()
    with refusals_of(estimator):
        history = History.of_codes(estimator.iterate(job.data, **job.fit_params))
    if not job.prefitted:
        job.result = Fit(estimator, estimator.labels_)
    return Run(history, estimator.converged_)
