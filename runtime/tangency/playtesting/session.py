"""A whole playtest: the search, the attacks on what it missed, the proofs and the report."""

from collections.abc import Callable, Iterable
from math import dist, isfinite
from os import PathLike
from time import monotonic
from types import TracebackType
from typing import Self

from msgspec.structs import replace

from tangency.formats.opening import opened
from tangency.geometry.transforms import Vector
from tangency.kernel.distance import gap_between_bounds
from tangency.playtesting.appearances import Appearances
from tangency.playtesting.explorer import Explorer
from tangency.playtesting.fall_outs import fall_outs
from tangency.playtesting.painting import Painter
from tangency.playtesting.proofs import Prover
from tangency.playtesting.report import Finding, PlaytestReport, Progress, Status, Witness
from tangency.playtesting.skips import Skips
from tangency.playtesting.soft_locks import Escapes, soft_locks, trapped_nodes
from tangency.playtesting.survey import Survey
from tangency.playtesting.targets import Targets
from tangency.playtesting.wording import listed
from tangency.scene.errors import SceneError
from tangency.scene.gc_pause import gc_paused
from tangency.scene.scene import Scene

_SEARCH_SHARE = 0.8
"""Of the time. The rest is for proofs."""
_PROGRESS_SECONDS = 0.25
_ROUTES_TRIED = 4
_OUT_OF_REACH = 6.0
"""Metres from all that was reached, beyond which a body cannot help."""


def playtest(
    scene: Scene | str | PathLike[str], seconds: float = 60, *, allow_scripts: bool = False
) -> PlaytestReport:
    """Explores a scene, or a scene file, with its own user. It stops early when it is done.

    Raises SceneError if the scene has no user that walks.
    """
    if not isinstance(scene, Scene):
        with opened(str(scene)) as imported:
            return playtest(imported.scene, seconds, allow_scripts=allow_scripts)
    with Playtest(scene, seconds, allow_scripts=allow_scripts) as session:
        return session.run()


class Playtest:
    """It keeps what it has found until it is closed, so that `route_to` can be asked."""

    def __init__(
        self,
        scene: Scene,
        seconds: float = 60,
        *,
        allow_scripts: bool = False,
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        if not (isfinite(seconds) and seconds > 0):
            raise SceneError(f"expected a time above 0, but found {seconds:g}", "seconds")
        self._began = self._reported_at = monotonic()
        self._seconds, self._progress, self._doing = seconds, progress, "Exploring"
        self._survey = Survey(scene.copy(), allow_scripts=allow_scripts)
        self._explorer = Explorer(self._survey, self._tick)
        self._found = self._explorer.found
        self._painter = Painter(self._found)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self._found.close()

    def run(self) -> PlaytestReport:
        explorer, found = self._explorer, self._found
        targets, skips = Targets(explorer), Skips(found)
        with gc_paused():
            self._search(targets)
            self._say("Looking for skips")
            skips.search(self._has_time_to_search)
        self._say("Proving")
        prover = Prover(self._survey, lambda: self._elapsed() < self._seconds)
        trapped, results = trapped_nodes(found), targets.results(prover)
        appearances = Appearances(found, prover)
        findings = [
            *targets.findings(results),
            *fall_outs(found, prover),
            *soft_locks(explorer, trapped, prover),
            *skips.findings(prover),
            *appearances.invisible_walls(),
            *appearances.false_floors(),
        ]
        is_late = explorer.is_cut_short or skips.is_cut_short or prover.is_cut_short
        tried = f"It tried {explorer.effort()}, within {self._seconds:g} s. {self._limits(is_late)}"
        not_modelled = self._survey.not_modelled | found.left_out
        relevant = tuple(self._within_reach(not_modelled))
        return PlaytestReport(
            results,
            tuple(self._qualified(each, relevant) for each in findings),
            not_modelled,
            self._painter.final_cells(trapped),
            found.cell,
            tried.strip(),
            not (is_late or found.is_capped),
        )

    def route_to(self, position: Vector) -> Witness | None:
        """To the painted place that is nearest."""
        prover, cell = Prover(self._survey, lambda: True), self._found.cell
        nodes = sorted(
            (each for each in self._found.nodes() if each.visit.state.is_resting()),
            key=lambda x: (dist(x.place.feet, position) // (cell / 2), x.visit.state.step),
        )
        proofs = (prover.of_place(each.visit) for each in nodes[:_ROUTES_TRIED])
        return next(filter(None, proofs), None)

    def _search(self, targets: Targets) -> None:
        explorer, escapes, count = self._explorer, Escapes(self._explorer), -1
        while explorer.goes_on() and self._found.node_count() > count:
            self._say("Exploring")
            explorer.run()
            self._say("Looking for ways back")
            escapes.attack()
            count = self._found.node_count()
            self._say("Trying harder jumps")
            targets.attack(targets.names)
        explorer.run()

    def _limits(self, is_late: bool) -> str:
        late = "The time ran out before it was done." * is_late
        capped = "The level has more states than it follows." * self._found.is_capped
        return f"{late} {capped}".strip()

    def _within_reach(self, slots: Iterable[str]) -> Iterable[str]:
        scene, present = self._survey.scene, self._found.base.branch.present
        for slot in slots:
            own = [present[x.id] for x in scene.slots[slot].colliders if x.id in present]
            if not (own and all(each.is_loose for each in own)) or any(
                gap_between_bounds(each.bounds, (x.place.feet, x.place.feet)) < _OUT_OF_REACH
                for each in own
                for x in self._found.nodes()
            ):
                yield slot

    def _qualified(self, finding: Finding, left_out: tuple[str, ...]) -> Finding:
        """A finding that something was not found says what else might find it."""
        if finding.status is not Status.not_found and finding.code != "soft-lock":
            return finding
        labels = (self._survey.scene.slots[each].label for each in left_out)
        parts = [
            finding.message,
            self._limits(self._explorer.is_cut_short),
            f"It depends on what is not modelled: {listed(labels)}." if left_out else "",
        ]
        return replace(finding, message=" ".join(filter(None, parts)), depends_on=left_out)

    def _elapsed(self) -> float:
        return monotonic() - self._began

    def _has_time_to_search(self) -> bool:
        return self._elapsed() < _SEARCH_SHARE * self._seconds

    def _tick(self) -> bool:
        if monotonic() - self._reported_at > _PROGRESS_SECONDS:
            self._say(self._doing)
        return self._has_time_to_search()

    def _say(self, doing: str) -> None:
        self._doing, self._reported_at = doing, monotonic()
        if self._progress:
            cells = self._painter.new_cells()
            self._progress(Progress(doing, self._elapsed(), self._found.cell, cells))
