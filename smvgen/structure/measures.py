"""What is measured of each cluster, on one survey. `trust.py` says what follows from it."""

from dataclasses import dataclass, fields

import numpy as np

from smvgen.arrays import NOISE, Flags, Floats, Rows
from smvgen.geometry.centres import membership
from smvgen.geometry.gaps import is_clean_gap, two_means
from smvgen.geometry.graph import SMALLEST_GROUP
from smvgen.geometry.hierarchy import members
from smvgen.geometry.survey import Survey
from smvgen.structure import opinions

# Recurrence is sought where a cluster would keep from 2^-12 to 2^-3 of its links to another.
COARSEST, FINEST = -12, -3
RIVALS = 2
SMALLEST_PART = 0.15
BACKGROUND_SPACING = 3


@dataclass(frozen=True, eq=False)
class Measures:
    """An entry for each cluster, from 0 to 1."""

    recurrence: Floats
    """How well it matches a community of the neighbour graph, over a range of coarse scales."""
    confirmation: Floats
    """How well it matches a group of the one of three other methods that finds it best."""
    company: Floats
    """How well the run as a whole matches the graph's own division into as many groups."""
    contact: Floats
    """With its closest neighbour: 0 across a clean gap, 1 where a cloud was cut."""
    cohesion: Floats
    """The contact between its own two most separate parts."""
    broken: Floats
    """The share of its objects that lie beyond a clean gap, however few."""
    neighbour: Rows
    """The cluster that `contact` was measured with, or NOISE."""

    @classmethod
    def of(cls, survey: Survey, labels: Rows, wanted: Flags) -> "Measures":
        """`labels` are those of the survey's rows. Gaps are sought for the `wanted` clusters."""
        k = len(wanted)
        if k == 0 or len(labels) < 2:
            return cls.blank(k)
        shares = np.bincount(labels + 1, minlength=k + 1)[1:] / max((labels >= 0).sum(), 1)
        count = opinions.sizeable_count(labels)
        methods = opinions.by_links(survey, count), opinions.by_centres(survey, count)
        counted = ~_is_background(survey, labels)
        matches = [
            opinions.best_matches(labels, counted, found, k)
            for found in (*methods, [survey.groups])
        ]
        sets = members(labels + 1)
        contact, neighbour = _borders(survey, labels, sets, wanted, bool(counted[sets[0]].any()))
        cohesion, broken = np.ones(k), np.zeros(k)
        for cluster in np.flatnonzero(wanted):
            rows = sets[cluster + 1]
            cohesion[cluster] = weakest_seam(survey, rows)[0]
            broken[cluster] = len(beyond_clean_gap(survey, rows)) / max(len(rows), 1)
        return cls(
            recurrence=_recurrence(survey, labels, counted, shares),
            confirmation=np.max(matches, axis=0),
            company=np.full(k, matches[0] @ shares),
            contact=contact,
            cohesion=cohesion,
            broken=broken,
            neighbour=neighbour,
        )

    @classmethod
    def blank(cls, k: int) -> "Measures":
        """Of clusters in whose favour nothing was seen."""
        none, full = np.zeros(k), np.ones(k)
        return cls(none, none, none, full, full, none, np.full(k, NOISE))

    def updated(self, clusters: Rows, closer: "Measures", theirs: Rows) -> "Measures":
        """With these clusters' entries taken from the entries `theirs` of a closer look."""
        columns = {field.name: getattr(self, field.name).copy() for field in fields(self)}
        for name, column in columns.items():
            column[clusters] = getattr(closer, name)[theirs]
        return Measures(**columns)


def weakest_seam(survey: Survey, rows: Rows) -> tuple[float, Rows]:
    """The lowest contact between two sizeable parts of a set, and the smaller of those parts."""

    def find() -> tuple[float, Rows]:
        groups = survey.groups[rows]
        natural = groups == np.bincount(groups).argmax()
        # A ragged border cannot tell two overlapping clouds apart, and a straight one can.
        seams = [(1.0, rows[:0])]
        for side in (natural, two_means(survey.graph.points[rows])):
            smaller, larger = sorted([rows[side], rows[~side]], key=len)
            if len(smaller) >= max(SMALLEST_GROUP, SMALLEST_PART * len(rows)):
                seams.append((survey.contact(smaller, larger).level, smaller))
        return min(seams, key=lambda seam: seam[0])

    if len(rows) < 2 * SMALLEST_GROUP:
        return 1.0, rows[:0]
    return survey.once(("seam", rows.tobytes()), find)


def beyond_clean_gap(survey: Survey, rows: Rows) -> Rows:
    """The largest natural group of a set that a clean gap parts from its main one, if any."""
    if len(rows) < 4 * SMALLEST_GROUP:
        return rows[:0]
    main, *others = sorted(members(survey.groups[rows]), key=len, reverse=True)
    for part in others:
        if len(part) >= 2 * SMALLEST_GROUP and is_clean_gap(survey.graph, rows[main], rows[part]):
            return rows[part]
    return rows[:0]


def _is_background(survey: Survey, labels: Rows) -> Flags:
    """Noise that is far thinner than the clusters. Every method must put it somewhere."""
    noise: Flags = labels == NOISE
    spacing = survey.graph.spacing
    if not noise.any() or noise.all():
        return noise
    is_thin = np.median(spacing[noise]) > BACKGROUND_SPACING * np.median(spacing[~noise])
    return noise & bool(is_thin)


def _recurrence(survey: Survey, labels: Rows, counted: Flags, shares: Floats) -> Floats:
    # Among k clusters, a link between two is k times rarer by chance, so the scales move with k.
    shift = -np.log2(max((shares**2).sum(), 1e-9))
    powers = np.arange(np.floor(COARSEST + shift), np.ceil(FINEST + shift) + 1).astype(int)
    # The two ends count in part, so that the result does not jump as the shift grows.
    weights = np.minimum(powers - COARSEST - shift + 1, FINEST + shift + 1 - powers).clip(0, 1)
    matches = [
        opinions.best_matches(labels, counted, opinions.by_strength(survey, power), len(shares))
        for power in powers.tolist()
    ]
    return np.asarray(np.average(matches, axis=0, weights=weights))


def _borders(
    survey: Survey, labels: Rows, sets: list[Rows], wanted: Flags, with_noise: bool
) -> tuple[Floats, Rows]:
    """Noise is a neighbour: a cluster that fades into much of it is part of something larger."""
    belonging = membership(labels + 1, len(sets))
    links = (belonging @ survey.graph.weights @ belonging.T).toarray()
    np.fill_diagonal(links, 0)
    contact, neighbour = np.ones(len(wanted)), np.full(len(wanted), NOISE)
    sizeable = np.array([len(rows) >= min(SMALLEST_GROUP, len(labels) / 6) for rows in sets])
    if sizeable.sum() < 2:
        return contact, neighbour
    sizeable[0] &= with_noise
    for own in np.flatnonzero(sizeable[1:] & wanted) + 1:
        ties = links[own] * sizeable
        bordering_noise = len(sets[0]) * links[0, own] / max(links[0].sum(), 1e-300)
        ties[0] *= bordering_noise >= SMALLEST_PART * len(sets[own])
        rivals = [rival for rival in np.argsort(-ties, kind="stable")[:RIVALS] if ties[rival] > 0]
        levels = [
            (survey.contact(sets[min(own, rival)], sets[max(own, rival)]).level, rival - 1)
            for rival in rivals
        ]
        contact[own - 1], neighbour[own - 1] = max(levels, default=(0, NOISE))
    return np.minimum(contact, 1), neighbour
