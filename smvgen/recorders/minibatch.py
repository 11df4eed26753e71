"""MiniBatch K-Means: an iteration is an epoch.

`partial_fit` draws no batches and so makes another run, but a fit cut short is the same run.
"""

from itertools import chain

from smvgen.recorders.job import Job, Run
from smvgen.traces import History


def record(job: Job) -> Run:
    job.require_seed()
    job.plain()
    fitted, labels = job.fit(verbose=0) if job.prefitted else job.plain()
    earlier = (job.fit(max_iter=epoch, verbose=0).labels for epoch in range(1, fitted.n_iter_))
    history = History.of_codes(chain(earlier, [labels]))
    # In the last epoch allowed, only a longer run shows whether the test passed.
    converged = (
        fitted.n_iter_ < fitted.max_iter
        or job.fit(max_iter=fitted.max_iter + 1, verbose=0).estimator.n_steps_ == fitted.n_steps_
    )
    return Run(history, converged)
