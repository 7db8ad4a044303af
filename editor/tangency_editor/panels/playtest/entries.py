"""A playtest's report as the rows of a list, in words. No widgets."""

from typing import NamedTuple

from tangency.explaining.explanation import length_in_words
from tangency.geometry.transforms import Vector
from tangency.playtesting.report import Finding, Miss, PlaytestReport, Status, TargetResult, Witness
from tangency.rules.traits import subject_of
from tangency.scene.scene import Scene
from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import counted

STATUS_WORDS = {
    Status.proved: "proved",
    Status.predicted: "predicted",
    Status.not_found: "not found",
}
_MEANINGS = {
    Status.proved: "Proved: its input was replayed from the start.",
    Status.predicted: "Predicted: the search says so, but no replay has confirmed it.",
    Status.not_found: "Not found: the search saw no way, but a player may find one.",
}
_HALF_PROVED = "Predicted: the way there was replayed. The rest is the search's word alone."
_TARGET_ICONS = {
    Status.proved: ("check-circle", style.GOOD),
    Status.predicted: ("check-circle-outline", style.ACCENT),
    Status.not_found: ("help-circle", style.WARNING),
}


class Entry(NamedTuple):
    """`title` is its row. `text` and the quieter `note` are its details. `name` suits a file."""

    title: str
    text: str
    icon: tuple[str, str]
    note: str = ""
    status: Status | None = None
    slots: tuple[str, ...] = ()
    position: Vector | None = None
    witness: Witness | None = None
    miss: Miss | None = None
    name: str = ""
    is_about_route: bool = False

    @property
    def points_to_frame(self) -> list[Vector]:
        miss = (*self.miss.arc, *self.miss.gap) if self.miss else ()
        route = self.witness.path if self.witness and self.is_about_route else ()
        return [*route, *miss, *filter(None, [self.position])]


def groups_of(report: PlaytestReport, scene: Scene) -> list[tuple[Entry, list[Entry]]]:
    """Each heading, with the entries below it."""
    findings = [_finding(each, n) for n, each in enumerate(report.findings, 1)]
    targets = [_target(id, each, report, scene) for id, each in report.targets.items()]
    targets.sort(key=lambda each: each.status is Status.proved)
    left_out = [_left_out(id, reason, scene) for id, reason in report.not_modelled.items()]
    groups = [
        ("Findings", "What may be wrong with the level.", "alert-outline", findings),
        ("Targets", "Objectives, and triggers that something listens to.", "target", targets),
        ("Not modelled", "What the search left out.", "eye-off-outline", left_out),
    ]
    return [
        *(
            (Entry(f"{title} ({len(rows):,})", text, (icon, style.MUTED)), rows)
            for title, text, icon, rows in groups
            if rows
        ),
        (Entry("What was tried", report.tried, ("magnify", style.MUTED)), []),
    ]


def summary_of(report: PlaytestReport) -> str:
    proved = sum(each.status is Status.proved for each in report.targets.values())
    parts = [
        "" if report.complete else "Cut short.",
        f"{counted(len(report.findings), 'finding')}." if report.findings else "No findings.",
        f"{proved:,} of {counted(len(report.targets), 'target')} proved." if report.targets else "",
    ]
    return " ".join(filter(None, parts))


def route_entry(position: Vector, witness: Witness | None, scene: Scene, waiting: bool) -> Entry:
    title = "Route to " + ", ".join(f"{round(each, 1) + 0.0:g}" for each in position)
    icon = "map-marker-path", style.ACCENT
    if waiting:
        return Entry(title, "Proving a route to this spot…", icon, position=position)
    status = Status.proved if witness else Status.predicted
    text = "The search reached this spot, but its route did not replay."
    if witness:
        text = f"The user gets to this spot in {_duration(witness, scene)}."
    return Entry(title, text, icon, _MEANINGS[status], status, (), position, witness, name="route")


def _finding(finding: Finding, number: int) -> Entry:
    is_half_proved = finding.status is Status.predicted and finding.witness
    return Entry(
        f"{number}. {finding.message}",
        finding.message,
        ("alert", style.WARNING),
        _HALF_PROVED if is_half_proved else _MEANINGS[finding.status],
        finding.status,
        (finding.slot, *finding.others) if finding.slot else finding.others,
        finding.position,
        finding.witness,
        finding.miss,
        finding.code,
        is_about_route=finding.code == "objective-skipped",
    )


def _target(collider: str, result: TargetResult, report: PlaytestReport, scene: Scene) -> Entry:
    slot = scene.collider_slots.get(collider)
    label = subject_of(scene, collider).label if slot else collider
    text, miss = f"The search reached {label}.", None
    if result.witness:
        text = f"The user reaches {label} in {_duration(result.witness, scene)}."
    elif result.status is Status.not_found:
        text = f"No way was found to {label}."
        miss = next((x.miss for x in report.findings if x.miss and x.slot == slot), None)
        if result.closest is not None:
            text += f" The closest approach was {length_in_words(result.closest)}."
    return Entry(
        label,
        text,
        _TARGET_ICONS[result.status],
        _MEANINGS[result.status],
        result.status,
        (slot,) if slot else (),
        witness=result.witness,
        miss=miss,
        name=f"reaches-{slot or collider}",
    )


def _left_out(slot: str, reason: str, scene: Scene) -> Entry:
    text = f"{scene.slots[slot].label}: {reason}"
    return Entry(text, text, ("circle-small", style.MUTED), slots=(slot,))


def _duration(witness: Witness, scene: Scene) -> str:
    return f"{witness.steps / scene.settings.physics.step_rate:.1f} s"
