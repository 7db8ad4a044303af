"""Node graphs, as a scene declares them."""

from typing import Annotated

from msgspec import field

from tangency.scene.fields import Finite, Name, Positive, Record, Role, Value, about

Point = tuple[Finite, Finite]


class Node(Record, frozen=True):
    id: Annotated[Name, about("Unique in the graph.")]
    type: Annotated[Name, about("Which node of the library it is.")]
    inputs: Annotated[
        dict[str, Value], about("Values for the inputs that have no wire.", role=Role.ENTRIES)
    ] = field(default_factory=dict)
    position: Annotated[Point | None, about("Place on the canvas. Unset: laid out.")] = None


class Comment(Record, frozen=True):
    """A titled frame behind some nodes."""

    text: Annotated[str, about("The title.")] = ""
    position: Annotated[Point, about("The top left corner on the canvas.")] = (0.0, 0.0)
    size: Annotated[tuple[Positive, Positive], about("Width and height.")] = (320.0, 200.0)


class Graph(Record, frozen=True):
    variables: Annotated[
        dict[str, Value], about("Starting values of each instance's own.", role=Role.ENTRIES)
    ] = field(default_factory=dict)
    nodes: tuple[Node, ...] = ()
    wires: Annotated[tuple[tuple[Name, Name], ...], about('From and to, each "node.port".')] = ()
    comments: tuple[Comment, ...] = ()
