"""How a node is declared: one typed function gives its ports, palette entry and reference page.

    @value("Maths")
    def add(a: float = 0, b: float = 0) -> float:
        "The sum of two numbers."

Parameters are inputs, and the return type gives the outputs: one value, or a NamedTuple of them.
A parameter named as in CONTEXT is supplied by the runtime and is no port.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Protocol,
    TypeVar,
    get_args,
    get_origin,
)

from tangency.behaviour.kinds import IMPULSE, PLAIN_KINDS, Kind, choice_of

F = TypeVar("F", bound=Callable[..., Any])
Probe = Callable[[Any, Mapping[str, Any]], tuple[str | None, str, Any]]
"""From the instance and a node's inputs: the slot, name and present value of what it changes."""

CONTEXT = ("it", "memory", "entry", "fire")
"""The instance; the node's Memory in it; the impulse input that was entered; an event's trigger."""


class Style(StrEnum):
    EVENT = "event"
    """Subscribes `fire` to something, and returns what cancels that."""
    ACTION = "action"
    """Runs, and passes the impulse on to `next`."""
    BRANCH = "branch"
    """Returns the name of the exit to take, or None."""
    ROUTINE = "routine"
    """Yields exits to take in turn, values for its outputs, and Waits."""
    VALUE = "value"
    """Has no impulse ports, and is worked out whenever a node that runs needs it."""


class Fire(Protocol):
    """Starts an impulse. `cause` is the world's event, where `outputs` is not that itself."""

    def __call__(self, outputs: Any = None, cause: Any = None, /) -> None: ...


class Wait(NamedTuple):
    """Yielded by a routine, to go on after this many fixed steps."""

    steps: int


class Port(NamedTuple):
    name: str
    kind: Kind
    default: Any = None

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")


@dataclass(frozen=True, eq=False)
class NodeType:
    name: str
    category: str
    help: str
    style: Style
    function: Callable[..., Any]
    context: tuple[str, ...]
    entries: tuple[str, ...]
    exits: tuple[str, ...]
    inputs: dict[str, Port]
    outputs: dict[str, Port]
    record: type[Any] | None
    """The NamedTuple that holds the outputs, unless there is just one bare value."""
    changes: Probe | None
    outlives_activity: bool
    """An event that still comes after its slot was made inactive."""

    @property
    def title(self) -> str:
        return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)

    @property
    def summary(self) -> str:
        return self.help.partition("\n\n")[0].replace("\n", " ")

    @property
    def ports_in(self) -> dict[str, Port]:
        return {name: Port(name, IMPULSE) for name in self.entries} | self.inputs

    @property
    def ports_out(self) -> dict[str, Port]:
        return {name: Port(name, IMPULSE) for name in self.exits} | self.outputs

    @property
    def blank_result(self) -> Any:
        """What its outputs hold before it has run."""
        blanks = [port.kind.blank for port in self.outputs.values()]
        return self.record(*blanks) if self.record else next(iter(blanks), None)


DECLARED: dict[str, NodeType] = {}
"""Filled as the modules of `nodes` are imported. Read it through `library`."""


def value(category: str, output: str = "result") -> Callable[[F], F]:
    return _declare(category, Style.VALUE, output)


def action(category: str, output: str = "", changes: Probe | None = None) -> Callable[[F], F]:
    return _declare(category, Style.ACTION, output, changes=changes)


def flow(category: str) -> Callable[[F], F]:
    """A branch, or a routine if the function is a generator. Its Literal type names the exits."""
    return _declare(category, Style.BRANCH)


def event(outputs: type[Any] | None = None, *, outlives_activity: bool = False) -> Callable[[F], F]:
    """`fire` must be given an object that has the fields of `outputs`."""
    return _declare("Events", Style.EVENT, given=outputs, outlives_activity=outlives_activity)


def _declare(
    category: str,
    style: Style,
    output: str = "",
    *,
    given: type[Any] | None = None,
    changes: Probe | None = None,
    outlives_activity: bool = False,
) -> Callable[[F], F]:
    def register(function: F) -> F:
        name = function.__name__.title().replace("_", "")
        signature = inspect.signature(function)
        parameters, returned = signature.parameters, signature.return_annotation
        results = [given] if style is Style.EVENT else list(_alternatives(returned))
        record = next((each for each in results if _is_record(each)), None)
        fields = record.__annotations__ if record else {output: returned} if output else {}
        entries = get_args(parameters["entry"].annotation) if "entry" in parameters else ("run",)
        exits = _literal_values(results) if style is Style.BRANCH else ("next",)
        DECLARED[name] = NodeType(
            name,
            category,
            inspect.cleandoc(function.__doc__ or ""),
            Style.ROUTINE if inspect.isgeneratorfunction(function) else style,
            function,
            tuple(each for each in parameters if each in CONTEXT),
            () if style in (Style.EVENT, Style.VALUE) else entries,
            () if style is Style.VALUE else exits,
            {key: _input(each) for key, each in parameters.items() if key not in CONTEXT},
            {key: Port(key, _kind(annotation)) for key, annotation in fields.items()},
            record,
            changes,
            outlives_activity,
        )
        return function

    return register


def _input(parameter: inspect.Parameter) -> Port:
    kind = _kind(parameter.annotation)
    unset = parameter.default is parameter.empty
    return Port(parameter.name, kind, kind.blank if unset else kind.convert(parameter.default))


def _kind(annotation: Any) -> Kind:
    if get_origin(annotation) is Annotated:
        kind: Kind = annotation.__metadata__[0]
        return kind
    if get_origin(annotation) is Literal:
        return choice_of(get_args(annotation))
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return choice_of(tuple(map(str, annotation)), annotation)
    return PLAIN_KINDS[annotation]


def _alternatives(annotation: Any) -> Iterator[Any]:
    """The members of a union, also inside `Iterator[...]`."""
    if get_origin(annotation) in (None, Literal, Annotated, tuple):
        yield annotation
    else:
        for each in get_args(annotation):
            yield from _alternatives(each)


def _literal_values(annotations: list[Any]) -> tuple[str, ...]:
    literals = (each for each in annotations if get_origin(each) is Literal)
    return tuple(word for each in literals for word in get_args(each))


def _is_record(annotation: Any) -> bool:
    return (
        isinstance(annotation, type) and hasattr(annotation, "_fields") and annotation is not Wait
    )
