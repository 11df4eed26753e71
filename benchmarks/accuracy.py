"""python -m benchmarks.accuracy REAL SHAPES: fits the weights of trust, and measures its accuracy.

REAL holds tasks as .npz files, and SHAPES datasets as NAME.data.gz; see protocol.py. Each source is
scored with weights that were fitted without it.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.generated import generated_tasks
from benchmarks.protocol import Dataset, Task, real_tasks, shape_tasks
from smvgen.geometry import Space
from smvgen.geometry.centres import nearest
from smvgen.geometry.hierarchy import smoothed
from smvgen.geometry.survey import SAMPLE
from smvgen.structure import TRUSTED, assess, judge, trust
from smvgen.structure.judgement import Judgement
from smvgen.structure.opinions import by_links
from smvgen.traces.clusters import compacted

SAY = {"real": 0.55, "shapes": 0.3, "generated": 0.15}
SAY_OF_TRAPS = 0.15
# Cautious weights: the tasks' classes are not always the data's groups.
REGULARISATION = 0.3


@dataclass(frozen=True, eq=False)
class Run:
    family: str
    task: Task
    labels: np.ndarray
    judged: Judgement
    is_trap: bool = False
    """Cut along the narrowest necks of the very graph that the measures rest on."""

    @property
    def right(self) -> np.ndarray:
        return self.task.clusters_are_right(self.labels)

    @property
    def passes(self) -> float:
        """Inconclusive is half a pass."""
        return 0.5 if self.judged.is_weak else float(self.judged.is_valid)


def judged_runs(family: str, tasks: Sequence[Task]) -> Iterator[Run]:
    for task in tasks:
        space = Space.of(task.points)
        for given in task.runs.values():
            labels = compacted(given)[0]
            yield Run(family, task, labels, judge(space, labels))


def traps(family: str, tasks: Sequence[Task]) -> Iterator[Run]:
    """Graph methods, and a repair, cut a cloud where chance left it thin. Trust must not follow."""
    for task in (task for task in tasks if len(task.points) <= SAMPLE):
        space, k = Space.of(task.points), task.classes.max() + 1
        survey = judge(space, compacted(task.classes)[0]).survey
        places = nearest(task.points, task.points[survey.rows])
        for count in {max(k, 2), k + 2, 2 * k + 3}:
            labels = compacted(smoothed(survey.graph, by_links(survey, count)[0])[places])[0]
            yield Run(family, task, labels, judge(space, labels), is_trap=True)


def fitted(runs: Sequence[Run], without: str = "") -> tuple[dict[str, float], float]:
    """Runs with many clusters, and sources with many runs, count by the root of their number."""
    runs = [run for run in runs if not run.judged.is_trivial]
    terms = np.vstack([trust.terms(run.judged.measures, run.judged.shares) for run in runs])
    right = np.concatenate([run.right for run in runs])
    counts = [len(run.judged.sizes) for run in runs]
    says = np.power(counts, -0.5) * [SAY_OF_TRAPS if run.is_trap else 1 for run in runs]
    say = np.repeat(says, counts) * ~np.isnan(right)
    _, sources = np.unique(np.repeat([r.task.source for r in runs], counts), return_inverse=True)
    say /= np.sqrt(np.bincount(sources, say))[sources]
    families = np.repeat([run.family for run in runs], counts)
    for family, share in SAY.items():
        say[families == family] *= 3000 * share / say[families == family].sum()
    terms = terms * [name != without for name in trust.WEIGHTS]
    model = LogisticRegression(C=REGULARISATION).fit(terms[say > 0], right[say > 0], say[say > 0])
    return dict(zip(trust.WEIGHTS, model.coef_[0].tolist(), strict=True)), model.intercept_[0]


def held_out(runs: Sequence[Run], without: str = "", folds: int = 6) -> list[Run]:
    """The runs, each judged anew with weights that were fitted on other sources."""
    sources = sorted({(run.family, run.task.source) for run in runs})
    fold_of = {source: place % folds for place, (_, source) in enumerate(sources)}
    rejudged = []
    for fold in range(folds):
        weights, baseline = fitted([r for r in runs if fold_of[r.task.source] != fold], without)
        with patch.multiple(trust, WEIGHTS=weights, BASELINE=baseline):
            for run in (run for run in runs if fold_of[run.task.source] == fold):
                rejudged.append(replace(run, judged=replace(run.judged)))
                _ = rejudged[-1].judged.faults, rejudged[-1].judged.kinds  # kept from here on
    return rejudged


def balanced_accuracy(runs: Sequence[Run]) -> float:
    good = np.array([run.task.run_is_good(run.labels) for run in runs])
    passes = np.array([run.passes for run in runs])
    return (passes[good == 1].mean() + 1 - passes[good == 0].mean()) / 2


def cluster_scores(runs: Sequence[Run]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each settled cluster is right, and its trust."""
    right = np.concatenate([run.right for run in runs])
    scores = np.concatenate([run.judged.cluster_trust for run in runs])
    return right[~np.isnan(right)] == 1, scores[~np.isnan(right)]


def of(runs: Sequence[Run], family: str) -> list[Run]:
    return [run for run in runs if run.family == family and not run.is_trap]


def figures(runs: Sequence[Run]) -> dict[str, float]:
    real = of(runs, "real")
    right, scores = cluster_scores(real)
    tasks = {run.task for run in real}
    picks = [max((r for r in real if r.task is t), key=lambda r: r.judged.trust) for t in tasks]
    return {
        "clusters of real tasks, AUC": roc_auc_score(right, scores),
        "trusted clusters that are right": right[scores >= TRUSTED].mean(),
        "right clusters that are trusted": (scores[right] >= TRUSTED).mean(),
        "verdict on real tasks": balanced_accuracy(real),
        "verdict on text": balanced_accuracy([r for r in real if r.task.name.startswith("text")]),
        "verdict on shapes": balanced_accuracy(of(runs, "shapes")),
        "verdict on generated data": balanced_accuracy(of(runs, "generated")),
        "bad cuts along the graph's own necks that pass": np.mean(
            [r.passes for r in runs if r.is_trap and r.task.run_is_good(r.labels) == 0]
        ),
        "real runs that are inconclusive": np.mean([run.judged.is_weak for run in real]),
        "ARI of the most trusted real run": np.mean([r.task.agreement(r.labels) for r in picks]),
    }


def flips(runs: Sequence[Run]) -> float:
    """The share of valid runs that are not valid on 95% of their rows."""
    random, flipped = np.random.default_rng(0), []
    for task in dict.fromkeys(run.task for run in runs):
        kept = random.permutation(len(task.points))[: round(0.95 * len(task.points))]
        space = Space.of(task.points[kept])
        valid = (run for run in runs if run.task is task and run.judged.is_valid)
        flipped += [not judge(space, compacted(run.labels[kept])[0]).is_valid for run in valid]
    return float(np.mean(flipped))


def suspects_precision(tasks: Sequence[Task]) -> float:
    precisions = []
    for task in tasks:
        space, dataset = Space.of(task.points), Dataset(task.name, task.points, task.classes + 1)
        for name, labels in task.runs.items():
            if name.startswith("kmeans") and (wrong := dataset.misassigned(labels)).any():
                scores = assess(space, labels, range(labels.max() + 1)).suspicion.scores
                precisions.append(average_precision_score(wrong, scores[task.classes >= 0]))
    return float(np.mean(precisions))


def main(real: Path, shapes: Path) -> None:
    tasks = {
        "real": list(real_tasks(real)),
        "shapes": list(shape_tasks(shapes)),
        "generated": list(generated_tasks()),
    }
    runs = [run for family, found in tasks.items() for run in judged_runs(family, found)]
    runs += [run for family, found in tasks.items() for run in traps(family, found)]
    weights, baseline = fitted(runs)
    print(f"WEIGHTS = { ({name: round(weight, 1) for name, weight in weights.items()}) }")
    print(f"BASELINE = {baseline:.1f}\n")
    print(f"| measure | all | {' | '.join(f'without {name}' for name in weights)} |")
    columns = [figures(held_out(runs, without)) for without in ("", *weights)]
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:.3f}' for column in columns)} |", flush=True)
    print("\nWith the shipped weights:")
    for family in ("real", "shapes"):
        print(f"passes on {family} that flip when 5% of the rows go: {flips(of(runs, family)):.3f}")
    print(f"suspects on shapes, average precision: {suspects_precision(tasks['shapes']):.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
