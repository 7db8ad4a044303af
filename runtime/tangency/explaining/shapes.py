"""What cutouts and one-way colliders add to an explanation."""

from collections.abc import Iterator

from tangency.explaining.explanation import Mark, Reason, Topic, setting_collider
from tangency.physics.system import PhysicsSystem
from tangency.rules.traits import Absence, Subject
from tangency.scene.choices import Motion
from tangency.scene.cutouts import can_be_cut, cutouts_below
from tangency.scene.scene import Scene

_MOST_NAMED = 3


def as_built(one: Subject, physics: PhysicsSystem) -> Subject:
    """Only its built shape can tell that a collider is wholly cut away."""
    if not physics.queries.is_cut_away(one.id):
        return one
    return one._replace(traits=one.traits._replace(absence=Absence.CUT_AWAY))


def cutout_reasons(scene: Scene, one: Subject) -> Iterator[Reason]:
    labels = [slot.label for slot, _ in cutouts_below(scene, scene.collider_slots[one.id])]
    if not labels or not can_be_cut(scene.collider(one.id)):
        return
    names = ", ".join(labels[:_MOST_NAMED])
    if len(labels) > _MOST_NAMED:
        names += f" and {len(labels) - _MOST_NAMED} more"
    text = f"{one.label} has the {'cutouts' if len(labels) > 1 else 'cutout'} {names}"
    if one.traits.motion is Motion.dynamic:
        text += ", but is on a dynamic Body, so it collides as a hull with no holes."
    else:
        text += ". Nothing touches it there."
    yield Reason(Topic.CUTOUTS.value, text, Mark.NOTES)


def one_way_reason(
    scene: Scene, a: Subject, b: Subject, physics: PhysicsSystem, is_touching: bool
) -> Reason | None:
    """For a pair whose verdict is Block. It is marked STOPS while one passes through the other."""
    queries = physics.queries
    if not (physics.solving and queries.has(a.id) and queries.has(b.id)):
        return None
    sides = [
        (gate, other)
        for gate, other in ((a, b), (b, a))
        if scene.collider(gate.id).one_way and not gate.traits.is_character
        if other.traits.is_character or other.traits.motion is Motion.dynamic
    ]
    for gate, other in sides:
        if is_touching or not queries.is_passing(other.id, gate.id):
            text = f"{gate.label} is one-way. {other.label} is on its +Y side, where it blocks."
            return Reason(Topic.ONE_WAY.value, text, Mark.PASSES)
    if not sides:
        return None
    gate, other = sides[0]
    text = (
        f"{gate.label} is one-way. {other.label} is below it, beside it or part of the way "
        "through, so it passes with no events until it is clear on the +Y side."
    )
    fix = setting_collider(scene, gate.id, f"Turn One Way off for {gate.label}", one_way=False)
    return Reason(Topic.ONE_WAY.value, text, Mark.STOPS, (fix,))
