"""A node of the scene tree."""

from typing import Annotated, TypeVar

from tangency.scene.components import BaseComponent, Collider, Component
from tangency.scene.fields import (
    ADVANCED,
    NO_ROTATION,
    ONE,
    ZERO,
    Name,
    Quat,
    Record,
    Role,
    Vec3,
    about,
)
from tangency.scene.override import Override

C = TypeVar("C", bound=BaseComponent)


class Slot(Record, frozen=True, gc=False):
    id: Annotated[Name, about("Unique in the scene. It survives renaming.")]
    name: Annotated[str, about("Shown in the editor. Unset: the id.")] = ""
    parent: Annotated[
        str | None, about("The slot that this one follows.", role=Role.SLOT), ADVANCED
    ] = None
    position: Annotated[Vec3, about("From the parent.", unit="m")] = ZERO
    rotation: Annotated[Quat, about("From the parent.", role=Role.ROTATION)] = NO_ROTATION
    scale: Annotated[Vec3, about("Along its own axes. Negative mirrors.", role=Role.SCALE)] = ONE
    active: Annotated[bool, about("Off: it and its children take part in nothing."), ADVANCED] = (
        True
    )
    tags: Annotated[tuple[str, ...], about("Labels that listeners can filter by.")] = ()
    components: Annotated[tuple[Component, ...], about("What the slot is and does.")] = ()
    prefab: Annotated[
        str, about("A scene file, whose slots become this one's children.", role=Role.PREFAB)
    ] = ""
    overrides: Annotated[tuple[Override, ...], about("How those differ from the file's.")] = ()
    expanded: Annotated[
        bool, about("On: those slots are listed too, as in a recording. A save leaves it out.")
    ] = False

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def colliders(self) -> list[Collider]:
        return [each for each in self.components if type(each) is Collider]

    def enabled(self, kind: type[C]) -> C | None:
        """The first enabled component of a kind."""
        for component in self.components:
            if isinstance(component, kind) and component.enabled:
                return component
        return None

    def index_of(self, kind: type[BaseComponent]) -> int | None:
        """Where the first component of a kind is in `components`, enabled or not."""
        return next((i for i, each in enumerate(self.components) if isinstance(each, kind)), None)
