"""Who would hear of a contact: graphs, scripts, a table's blocks, and a program's handlers."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tangency.behaviour.contact_listeners import ContactListener, ListenerIndex
from tangency.behaviour.library import NODE_TYPES
from tangency.events.subscribers import Subscriber
from tangency.events.table_events import EVENT_NAMES
from tangency.explaining.excerpt import chain_of
from tangency.explaining.explanation import Fix, Mark, Reason, Topic
from tangency.rules.rulebook import Rulebook
from tangency.rules.traits import Subject
from tangency.rules.verdict import Verdict
from tangency.scene.choices import BlockPhase, Response
from tangency.scene.edits import SetField
from tangency.scene.scene import Scene

"""The `Reason.stage` of every line made here."""
_HEADING = Topic.LISTENERS.value
Handlers = Callable[[str, str], Iterable[Subscriber]]
"""The subscribers to the first collider's side of its contact with the second."""


class _Side(NamedTuple):
    own: Subject
    other: Subject
    hears: bool
    response: Response
    other_tags: frozenset[str]


def listener_reasons(
    scene: Scene, a: Subject, b: Subject, verdict: Verdict, handlers: Handlers | None
) -> list[Reason]:
    """A line for each listener to either collider. Those that would not hear say why."""
    index, lines = ListenerIndex(scene), list(_table_reasons(scene, a, b, verdict.response))
    for own, other, hears in ((a, b, verdict.a_hears), (b, a, verdict.b_hears)):
        side = _Side(own, other, hears, verdict.response, tags_of(scene, other.id))
        for listener in index.of_collider(own.id, chain_of(scene, own.id)):
            lines.append(_behaviour_reason(scene, listener, side))
        for subscriber in handlers(own.id, other.id) if handlers else ():
            if name := _handler_name(subscriber):
                who = f"The Python handler {name}"
                lines.append(
                    _filter_reason(scene, who, subscriber.other_tag, subscriber.response, side)
                )
    return list({line.text: line for line in lines}.values())


def tags_of(scene: Scene, collider_id: str) -> frozenset[str]:
    """The tags that a listener's filter sees: those of the collider's slot and of its owner."""
    chain = chain_of(scene, collider_id)
    return frozenset(chain[0].tags + chain[-1].tags)


def listener_name(scene: Scene, listener: ContactListener) -> str:
    label = scene.slot(listener.slot).label
    if listener.script:
        return f'The script "{listener.script}" on {label}'
    graph = scene.settings.graphs[listener.graph or ""]
    kind = next(node.type for node in graph.nodes if node.id == listener.node)
    return f'{NODE_TYPES[kind].title} in the graph "{listener.graph}" on {label}'


def tag_fix(scene: Scene, slot_id: str, tag: str) -> Fix:
    slot = scene.slot(slot_id)
    return Fix(f'Tag {slot.label} "{tag}"', (SetField(slot.id, ("tags",), (*slot.tags, tag)),))


def any_response(scene: Scene, listener: ContactListener) -> Fix:
    graph = listener.graph or ""
    index = [node.id for node in scene.settings.graphs[graph].nodes].index(listener.node or "")
    edit = SetField(None, ("graphs", graph, "nodes", index, "inputs", "response"))
    return Fix("Listen for any response", (edit,))


def _behaviour_reason(scene: Scene, listener: ContactListener, side: _Side) -> Reason:
    who = listener_name(scene, listener)
    if not scene.is_active(listener.slot):
        return Reason(_HEADING, f"{who} does not run: that slot is inactive.", Mark.STOPS)
    if not listener.wired:
        return Reason(_HEADING, f"{who} is not wired to anything.", Mark.STOPS)
    line = _filter_reason(scene, who, listener.other_tag, listener.response, side)
    if line.mark is Mark.PASSES and not listener.certain:
        return Reason(
            _HEADING, f"{who} may hear of {side.other.label}: only play can tell.", line.mark
        )
    if side.hears and not line.fixes and listener.response not in (None, side.response):
        return Reason(_HEADING, line.text, line.mark, (any_response(scene, listener),))
    return line


def _filter_reason(
    scene: Scene, who: str, tag: str | None, response: Response | None, side: _Side
) -> Reason:
    own, other = side.own.label, side.other.label
    if tag is not None and tag not in side.other_tags:
        text = f'{who} wants the tag "{tag}", which {other} lacks.'
        return Reason(_HEADING, text, Mark.STOPS, (tag_fix(scene, side.other.owner, tag),))
    if side.response is Response.Ignore:
        return Reason(_HEADING, f"{who} would hear of {other}, if they met.", Mark.NOTES)
    if not side.hears:
        return Reason(_HEADING, f"{who} listens to {own}, which gets no events.", Mark.STOPS)
    if response not in (None, side.response):
        text = f"{who} wants {response}, and this is {side.response}."
        return Reason(_HEADING, text, Mark.STOPS)
    return Reason(_HEADING, f"{who} hears of {other}.", Mark.PASSES)


def _handler_name(subscriber: Subscriber) -> str:
    """Empty for Tangency's own handlers, through which graphs, scripts and frames listen."""
    handler = getattr(subscriber.handler, "func", subscriber.handler)
    if str(getattr(handler, "__module__", "")).startswith("tangency."):
        return ""
    return str(getattr(handler, "__qualname__", type(handler).__name__)).rpartition(">.")[2]


def _table_reasons(scene: Scene, a: Subject, b: Subject, response: Response) -> Iterator[Reason]:
    found = Rulebook(scene.settings).filter_for(a.traits.group, b.traits.group)
    if found is None or response is Response.Ignore:
        return
    for block in found.blocks:
        recipients = {
            f"the one in {found.group_a}": block.send_to_a,
            f"the one in {found.group_b}": block.send_to_b
            or (block.send_to_a and found.group_a == found.group_b),
            "the space": block.send_to_space,
        }
        to = " and ".join(who for who, sent in recipients.items() if sent)
        if to and (block.phase is not BlockPhase.PreSolve or response is Response.Block):
            name = block.event_override or EVENT_NAMES[block.phase]
            yield Reason(_HEADING, f'The table sends "{name}" to {to}.', Mark.PASSES)
