"""Whether two colliders meet at all, and the strongest response that their Types allow."""

from typing import NamedTuple

from tangency.rules.traits import Traits
from tangency.scene.choices import (
    HAPTIC_TRIGGER_TYPES,
    HAPTIC_TYPES,
    SOLID_TYPES,
    TRIGGER_TYPES,
    ColliderType,
    Motion,
)


class Meeting(NamedTuple):
    """`why` is a sentence in which {a} and {b} stand for the two colliders."""

    meets: bool
    why: str
    a_hears: bool = True
    b_hears: bool = True

    def swapped(self) -> "Meeting":
        return Meeting(self.meets, self.why.format(a="{b}", b="{a}"), self.b_hears, self.a_hears)


_TABLE = {
    frozenset(("Static", "Active")),
    frozenset(("Trigger", "Active")),
    frozenset(("body part", "Active")),
    frozenset(("character", "Trigger")),
    frozenset(("character", "Active")),
}


def meeting(a: Traits, b: Traits) -> Meeting:
    """The first line that applies, read either way round, decides."""
    for line in (_haptics, _two_of_a_kind, _anchor, _body, _character, _static_mesh, _active_mesh):
        if found := line(a, b):
            return found
        if found := line(b, a):
            return found.swapped()
    return _type_table(a, b)


def stops_character(character: Traits, other: Traits) -> bool:
    if not character.is_character:
        return False
    if other.is_character:
        return character.character_collider or other.character_collider
    return _is_solid(other) and other.character_collider


def _is_solid(traits: Traits) -> bool:
    return traits.type in SOLID_TYPES and not traits.is_body_part


def _row(traits: Traits) -> str:
    if traits.is_character:
        return "character"
    if traits.is_body_part:
        return "body part"
    return "Trigger" if traits.type in TRIGGER_TYPES else traits.type.value


def _haptics(a: Traits, b: Traits) -> Meeting | None:
    if a.type not in HAPTIC_TYPES:
        return None
    if a.type in HAPTIC_TRIGGER_TYPES and b.type is ColliderType.HapticSampler:
        return Meeting(True, "The haptic trigger {a} meets the sampler {b}.")
    if b.type in HAPTIC_TRIGGER_TYPES and a.type is ColliderType.HapticSampler:
        return None
    return Meeting(False, "{a} is haptic, and haptic triggers meet only HapticSamplers.")


def _two_of_a_kind(a: Traits, b: Traits) -> Meeting | None:
    if a.type in TRIGGER_TYPES and b.type in TRIGGER_TYPES:
        return Meeting(False, "{a} and {b} are both triggers, and two triggers never meet.")
    if a.is_mesh and b.is_mesh:
        return Meeting(False, "{a} and {b} are both Meshes, and two Meshes never meet.")
    return None


def _anchor(a: Traits, b: Traits) -> Meeting | None:
    if not a.anchored:
        return None
    if _row(b) == "Active" and not b.anchored:
        return Meeting(True, "{a} belongs to a user in an anchor, and {b} is Active.")
    return Meeting(False, "{a} belongs to a user in an anchor, who meets only Active colliders.")


def _body(a: Traits, b: Traits) -> Meeting | None:
    if a.motion is Motion.dynamic:
        return Meeting(True, "{a} is on a dynamic Body, so it meets every other collider.")
    if a.motion is Motion.kinematic and a.type in SOLID_TYPES:
        return Meeting(
            True, "{a} is solid and on a kinematic Body, so it meets every other collider."
        )
    return None


def _character(a: Traits, b: Traits) -> Meeting | None:
    if stops_character(a, b):
        flagged = "{b}" if b.character_collider else "{a}"
        return Meeting(True, f"{{a}} is a character, and {flagged} has CharacterCollider on.")
    return None


def _static_mesh(a: Traits, b: Traits) -> Meeting | None:
    if a.is_mesh and _row(a) == "Static":
        return Meeting(False, "{a} is a Static mesh, and {b} has no moving Body to meet it with.")
    return None


def _active_mesh(a: Traits, b: Traits) -> Meeting | None:
    if a.is_mesh and _row(a) == "Active" and _type_table(a, b).meets:
        return Meeting(True, "{a} is an Active mesh: it meets {b}, which alone gets events.", False)
    return None


def _type_table(a: Traits, b: Traits) -> Meeting:
    rows = _row(a), _row(b)
    pair = f"{{a}} ({rows[0]}) and {{b}} ({rows[1]})"
    if frozenset(rows) in _TABLE:
        return Meeting(True, f"{pair} are Types that meet.")
    if "character" in rows and set(rows) <= {"character", "Static"}:
        return Meeting(False, f"{pair} do not meet, because CharacterCollider is off.")
    return Meeting(False, f"{pair} are Types that do not meet without a moving Body.")
