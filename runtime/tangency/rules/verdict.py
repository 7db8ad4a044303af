"""The one function that decides what happens between two colliders, and says why."""

from enum import StrEnum

from msgspec import Struct

from tangency.rules.meeting import meeting, stops_character
from tangency.rules.rulebook import MODE_RESPONSES, Rulebook, weakest
from tangency.rules.traits import Subject
from tangency.scene.choices import HAPTIC_TYPES, TRIGGER_TYPES, Motion, Response


class VerdictStep(StrEnum):
    PRESENT = "Present"
    MEET = "Meet"
    TYPES = "Types"
    PROFILES = "Profiles"
    TABLE = "Table"
    EFFECT = "Effect"


class Line(Struct, frozen=True):
    """One reason, with the strongest response that it allows."""

    stage: VerdictStep
    text: str
    allows: Response


class Verdict(Struct, frozen=True):
    response: Response
    lines: tuple[Line, ...]
    a_hears: bool
    b_hears: bool

    @property
    def reasons(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def deciding(self) -> Line:
        """The first line that holds the response down; for Block, the effect."""
        held_down = (line for line in self.lines if line.allows is self.response)
        return self.lines[-1] if self.response is Response.Block else next(held_down)


def judge(a: Subject, b: Subject, rules: Rulebook) -> Verdict:
    lines = [_presence(a, b)]
    met = meeting(a.traits, b.traits)
    if lines[0].allows is not Response.Ignore:
        allows = Response.Block if met.meets else Response.Ignore
        lines.append(Line(VerdictStep.MEET, met.why.format(a=a.label, b=b.label), allows))
        if met.meets:
            lines += [
                _types(a, b),
                _profile(a, b, rules),
                _profile(b, a, rules),
                _table(a, b, rules),
            ]
    response = weakest(*(line.allows for line in lines))
    lines.append(Line(VerdictStep.EFFECT, _effect(a, b, response), response))
    heard = response is not Response.Ignore
    return Verdict(response, tuple(lines), heard and met.a_hears, heard and met.b_hears)


def _presence(a: Subject, b: Subject) -> Line:
    for each in (a, b):
        if each.traits.absence:
            return Line(
                VerdictStep.PRESENT, f"{each.label} {each.traits.absence}.", Response.Ignore
            )
    if a.owner == b.owner:
        text = f"{a.label} and {b.label} have the same owner, whose colliders never meet."
        return Line(VerdictStep.PRESENT, text, Response.Ignore)
    if b.owner in a.joined or a.owner in b.joined:
        text = f"A Joint with Collide off joins {a.label} and {b.label}, so they never meet."
        return Line(VerdictStep.PRESENT, text, Response.Ignore)
    return Line(
        VerdictStep.PRESENT, "Both are enabled, active and of different owners.", Response.Block
    )


def _types(a: Subject, b: Subject) -> Line:
    for one, other in ((a, b), (b, a)):
        if why := _why_only_overlap(one, other):
            return Line(VerdictStep.TYPES, f"{why}, which gives Overlap.", Response.Overlap)
    return Line(VerdictStep.TYPES, "Both are solid, which gives Block.", Response.Block)


def _why_only_overlap(one: Subject, other: Subject) -> str:
    traits = one.traits
    if traits.type in TRIGGER_TYPES or traits.type in HAPTIC_TYPES:
        return f"{one.label} is a {traits.type}"
    if traits.is_body_part:
        return f"{one.label} is a body part"
    if traits.anchored:
        return f"{one.label} belongs to a user in an anchor"
    unstopped = traits.is_character and not stops_character(traits, other.traits)
    if unstopped and not (other.traits.type in TRIGGER_TYPES or other.traits.is_body_part):
        return f"{one.label} is a character and {other.label} has CharacterCollider off"
    return ""


def _profile(one: Subject, other: Subject, rules: Rulebook) -> Line:
    given = one.traits.profile
    name = rules.known(given)
    shown = name if name == given else f'{name} (in place of the unknown "{given}")'
    says = rules.says(name, other.traits.profile)
    text = (
        f"The profile of {one.label}, {shown}, says {says} to {rules.known(other.traits.profile)}."
    )
    return Line(VerdictStep.PROFILES, text, says)


def _table(a: Subject, b: Subject, rules: Rulebook) -> Line:
    if rules.table_name is None:
        return Line(VerdictStep.TABLE, "No collision table is active.", Response.Block)
    found = rules.filter_for(a.traits.group, b.traits.group)
    groups = f"the groups {a.traits.group} and {b.traits.group}"
    if found is None:
        text = f'The table "{rules.table_name}" has no filter for {groups}.'
        return Line(VerdictStep.TABLE, text, Response.Block)
    allows = MODE_RESPONSES[found.mode]
    text = f'The table "{rules.table_name}" says {found.mode} for {groups}, which gives {allows}.'
    return Line(VerdictStep.TABLE, text, allows)


def _effect(a: Subject, b: Subject, response: Response) -> str:
    movable = any(
        each.traits.motion is Motion.dynamic or each.traits.is_character for each in (a, b)
    )
    if response is Response.Block and not movable:
        return "The result is Block. Events only: neither is a dynamic body or a character."
    return f"The result is {response}. {response.help}"
