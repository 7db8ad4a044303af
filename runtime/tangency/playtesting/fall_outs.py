"""Groups the falls that a search found by where they began: one finding for each opening."""

from collections.abc import Iterator

import numpy as np

from tangency.playtesting.exploration import Exploration
from tangency.playtesting.graph import Moment
from tangency.playtesting.outcomes import Outcome
from tangency.playtesting.proofs import Prover
from tangency.playtesting.report import Finding, Status
from tangency.playtesting.wording import place_in_words
from tangency.search.moves import JUMP, LEAP

_SAME_OPENING = 3.0
"""Metres between two take-offs."""
_LONGEST_OPENING = 6.0
"""A longer edge is open for want of a kill zone, and all such edges have that one cause."""
_TRIES = 3

_Fall = tuple[Moment, Outcome]


def fall_outs(found: Exploration, prover: Prover) -> Iterator[Finding]:
    groups = _groups(found.falls)
    edges = [fall for each in groups if _is_open_edge(each) for fall in each]
    for falls in filter(None, [edges, *(each for each in groups if not _is_open_edge(each))]):
        ranked = sorted(falls, key=_risk)[:_TRIES]
        proofs = ((fall, witness) for fall in ranked if (witness := prover.of_fall(fall[0])))
        (moment, outcome), witness = next(proofs, (ranked[0], None))
        x, y, z = outcome.take_off
        position, attempt = (x, y - found.half[1], z), moment.attempt
        verb = "jump" if attempt.move.kind in (JUMP, LEAP) else "fall"
        where = place_in_words(position)
        where = f"over open edges, as at {where}" if falls is edges else f"at {where}"
        text = f"The user can {verb} out of the level {where}, and no kill zone catches it."
        status = Status.proved if witness else Status.predicted
        yield Finding("fall-out", status, found.slot_under(attempt.visit), position, text, witness)


def _risk(fall: _Fall) -> tuple[bool, bool, int]:
    attempt, step = fall[0]
    return not attempt.visit.is_exact, attempt.move.kind in (JUMP, LEAP), step


def _groups(falls: list[_Fall]) -> list[list[_Fall]]:
    from scipy.sparse.csgraph import connected_components  # Slow to import.
    from scipy.spatial import KDTree

    if not falls:
        return []
    tree = KDTree([outcome.take_off for _, outcome in falls])
    near = tree.sparse_distance_matrix(tree, _SAME_OPENING, output_type="coo_matrix")
    near.data[:] = 1
    count, labels = connected_components(near)
    return [[falls[row] for row in np.flatnonzero(labels == each)] for each in range(count)]


def _is_open_edge(falls: list[_Fall]) -> bool:
    """A long edge, or all the sides of a small platform."""
    starts = np.array([outcome.take_off for _, outcome in falls])[:, ::2]
    ways = np.array([outcome.place.feet for _, outcome in falls])[:, ::2] - starts
    ways /= np.linalg.norm(ways, axis=1, keepdims=True).clip(1e-9)
    outward = (ways * (starts - starts.mean(axis=0))).sum(axis=1).mean()
    is_platform = outward > 0.1 and np.linalg.norm(ways.mean(axis=0)) < 0.5
    return bool(is_platform or np.ptp(starts, axis=0).max() > _LONGEST_OPENING)
