"""Everything in a scene that is not a slot."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from msgspec import UNSET, field, structs

from tangency.scene.choices import BlockPhase, FilterMode, Response
from tangency.scene.fields import Name, Record, Role, Value, Vec3, about, number
from tangency.scene.graphs import Graph


class Physics(Record, frozen=True):
    gravity: Annotated[Vec3, about("Pulls bodies and characters.", unit="m/s²")] = (0.0, -9.81, 0.0)
    step_rate: Annotated[float, number("Fixed steps a second.", "Hz", ge=1, le=10_000)] = 60.0
    ground: Annotated[bool, about("On: an endless floor at y = 0, which sends no events.")] = False
    collision_table: Annotated[str | None, about("The active table.", role=Role.TABLE)] = None
    kill_y: Annotated[float, number("A body that falls below this is out.", "m")] = -1000.0


class Profile(Record, frozen=True):
    default_response: Annotated[Response, about("Said to any profile not listed.")] = Response.Block
    responses: Annotated[dict[str, Response], about("Said to the named profiles.")] = field(
        default_factory=dict
    )

    def says_to(self, other: str) -> Response:
        return self.responses.get(other, self.default_response)


BUILT_IN_PROFILES = {
    "Engine.BlockAll": Profile(),
    "Engine.WorldStatic": Profile(),
    "Engine.WorldDynamic": Profile(),
    "Engine.Pawn": Profile(),
    "Engine.OverlapAll": Profile(Response.Overlap),
    "Engine.IgnoreAll": Profile(Response.Ignore),
}


class FilterBlock(Record, frozen=True):
    """An event that a filter sends."""

    phase: Annotated[BlockPhase, about("When the event is sent.")]
    send_to_a: Annotated[bool, about("Send it to the object in group A.")] = True
    send_to_b: Annotated[bool, about("Send it to the object in group B.")] = True
    send_to_space: Annotated[bool, about("Send it to the scene as a whole.")] = False
    event_override: Annotated[str | None, about("A name to send in place of the usual.")] = None


class Filter(Record, frozen=True):
    """What happens between two groups."""

    group_a: Annotated[Name, about("The first group.", role=Role.GROUP)]
    group_b: Annotated[Name, about("The second group.", role=Role.GROUP)]
    mode: Annotated[FilterMode, about("The strongest response allowed.")] = FilterMode.Resolve
    blocks: Annotated[tuple[FilterBlock, ...], about("The events to send.")] = ()


class CollisionTable(Record, frozen=True):
    filters: tuple[Filter, ...] = ()


Entry = tuple[str, str]
"""A variable, profile or graph, as ("variables", "score")."""


class Settings(Record, frozen=True):
    physics: Physics = Physics()
    variables: dict[Name, Value] = field(default_factory=dict)
    profiles: dict[Name, Profile] = field(default_factory=dict)
    groups: Annotated[
        tuple[Name, ...], about("Groups to offer before any collider uses them.")
    ] = ()
    collision_tables: dict[Name, CollisionTable] = field(default_factory=dict)
    graphs: dict[Name, Graph] = field(default_factory=dict)
    from_prefabs: Annotated[
        tuple[Entry, ...], about("The entries that instances brought. A save leaves it out.")
    ] = ()

    def entry(self, entry: Entry) -> Any:
        """Its value, or UNSET."""
        part, name = entry
        entries = getattr(self, part, None)
        return entries.get(name, UNSET) if isinstance(entries, dict) else UNSET

    def without(self, entries: Iterable[Entry]) -> Self:
        gone = {each for each in entries if self.entry(each) is not UNSET}
        parts = {
            part: {k: v for k, v in getattr(self, part).items() if (part, k) not in gone}
            for part in {part for part, _ in gone}
        }
        linked = tuple(each for each in self.from_prefabs if each not in gone)
        return structs.replace(self, **parts, from_prefabs=linked)
