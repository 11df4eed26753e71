"""What every speed benchmark shares: timing, peak memory and the rows of the table."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        missed = "" if self.met in (True, None) else f" (**short of its goal**: {self.target})"
        return f"| {self.work} | {self.measured}{missed} |"


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The best of several runs, which leaves out first calls and other programs' noise."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def speedup(work: str, ours: float, theirs: float, peer: str, at_least: float | None) -> Row:
    measured = f"{theirs / ours:,.1f}x faster: {ours:.3g} s, {peer} {theirs:.3g} s"
    if at_least is None:
        return Row(work, measured)
    return Row(work, measured, f"at least {at_least:g}x", theirs / ours >= at_least)


def cost(work: str, ours: float, base: float, baseline: str, at_most: float | None) -> Row:
    measured = f"{ours / base:.3g}x: {ours:.3g} s, {baseline} {base:.3g} s"
    if at_most is None:
        return Row(work, measured)
    return Row(work, measured, f"at most {at_most:g}x", ours / base <= at_most)


def memory(work: str, gigabytes: float, under: float) -> Row:
    return Row(work, f"{gigabytes:.2f} GB", f"under {under:g} GB", gigabytes < under)


def peak_gigabytes(job: Callable[[], object]) -> float:
    """The peak resident memory of a fresh process that runs `job`, which must pickle."""
    return first_call(job).gigabytes


class Call(NamedTuple):
    seconds: float
    gigabytes: float


def first_call(job: Callable[[], object]) -> Call:
    """The time and the peak memory of `job`, which must pickle, in a fresh process."""
    # A spawned child would inherit this process's own peak.
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_run_and_weigh, job).result()


def _run_and_weigh(job: Callable[[], object]) -> Call:
    taken = seconds(job, 1)
    return Call(taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9)
