"""Editing a node's inline values and a comment's title, in place."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QGraphicsItem

from tangency.behaviour import kinds
from tangency.behaviour.declaration import Port
from tangency.behaviour.nodes.fields import COMPONENTS
from tangency.behaviour.wiring import End
from tangency.scene.errors import unknown
from tangency.scene.fields import fields_of, kind_of
from tangency.scene.references import is_prefab_path
from tangency.scene.scene import Scene
from tangency.scene.scene_format import SUFFIX
from tangency.scene.settings import BUILT_IN_PROFILES
from tangency.scene.slot import Slot
from tangency_editor.graph.canvas_view import CanvasView
from tangency_editor.graph.comment_item import CommentItem
from tangency_editor.graph.graph_changes import with_comments, with_input
from tangency_editor.graph.node_geometry import Socket
from tangency_editor.graph.node_item import NodeItem, swatch_of
from tangency_editor.graph.value_text import from_text, to_text
from tangency_editor.operations.graph_attachments import collider_reference
from tangency_editor.widgets.line_editor import LineEditor
from tangency_editor.widgets.number_text import is_number, parse_change
from tangency_editor.widgets.picker import Option, Picker

_KEYS = ("Space", "Left", "Right", "Up", "Down", "Return", "Shift", "Control")
_MENU_WIDTH = 230
_EVENTS = ("FellOut", "Crushed", "JointBroke", "SceneLoaded")


class InlineEditor:
    def __init__(self, canvas: CanvasView) -> None:
        self._canvas = canvas
        self._open_graph = canvas.open_graph
        self.editor = LineEditor(canvas, canvas)
        self.editor.refused.connect(canvas.refuse)

    def click(self, item: NodeItem, socket: Socket, point: QPointF) -> None:
        assert socket.field
        end, port = End(item.id, socket.port.name), socket.port
        if port.kind is kinds.BOOL:
            self.store(end, not item.state.fields[port.name].is_ticked)
        elif port.kind.options:
            self._choose(end, port, self._on_screen(item, socket.field))
        elif port.kind is kinds.COLOR and swatch_of(socket.field).contains(
            item.mapFromScene(point)
        ):
            self._pick_color(end, QColor(item.state.fields[port.name].text[:7]))
        else:
            self._type(item, socket)

    def store(self, end: End, value: Any) -> None:
        if end.node in self._open_graph.wiring.types:
            label = f"Set {end.port.replace('_', ' ')}"
            self._open_graph.change(label, with_input(self._open_graph.graph, end, value))

    def retitle(self, item: CommentItem) -> None:
        def commit(text: str) -> None:
            changed = {item.index: replace(item.comment, text=text)}
            self._open_graph.change(
                "Rename comment", with_comments(self._open_graph.graph, changed)
            )

        self._canvas.ensureVisible(item.mapRectToScene(item.title_rect), 8, 8)
        self.editor.edit(self._on_screen(item, item.title_rect), item.comment.text, commit)

    def _on_screen(self, item: QGraphicsItem, rect: QRectF) -> QRect:
        return self._canvas.mapFromScene(item.mapRectToScene(rect)).boundingRect()

    def _choose(self, end: End, port: Port, over: QRect) -> None:
        names = self._components(end.node) if port.name == "component" else port.kind.options
        options = [Option(each, "", partial(self.store, end, each)) for each in names]
        picker = Picker(self._canvas, lambda: options, _MENU_WIDTH)
        picker.pop_up(self._canvas.mapToGlobal(over.bottomLeft()), f"Find a {port.title}")
        picker.fit_rows()
        picker.highlight(self._open_graph.wiring.values[end.node][end.port])

    def _components(self, node: str) -> Iterable[str]:
        """The kinds that the node's slot has, or all if there is no telling which slot that is."""
        wiring, slots = self._open_graph.wiring, self._open_graph.document.scene.slots
        named = wiring.values[node].get("slot")
        targets: Iterable[str] = [named] if named else self._open_graph.users
        if source := wiring.sources.get(End(node, "slot")):
            is_reference = wiring.types[source.node].name == "SlotReference"
            is_fixed = is_reference and not wiring.is_wired(source.node, "slot")
            return self._components(source.node) if is_fixed else COMPONENTS
        held = {kind_of(c) for each in targets if each in slots for c in slots[each].components}
        return [each for each in COMPONENTS if each in held] or COMPONENTS

    def _pick_color(self, end: End, color: QColor) -> None:
        dialog = QColorDialog(color, self._canvas)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda new: self.store(end, kinds.COLOR.convert(new.name())))
        dialog.open()

    def _type(self, item: NodeItem, socket: Socket) -> None:
        assert socket.field
        end, port = End(item.id, socket.port.name), socket.port
        text = to_text(item.state.node.inputs.get(port.name, port.default), port.kind)
        self.editor.edit(
            self._on_screen(item, socket.field),
            text,
            lambda typed: self.store(end, self._parse(typed, end, port)),
            partial(self._candidates, end, port),
            partial(self._type_next, item, port.name),
        )

    def _type_next(self, item: NodeItem, after: str, way: int) -> None:
        sockets = [item.geometry.inputs[name] for name in item.state.fields]
        typed = [s for s in sockets if s.port.kind is not kinds.BOOL and not s.port.kind.options]
        place = [each.port.name for each in typed].index(after) + way
        if 0 <= place < len(typed):
            self._type(item, typed[place])

    def _parse(self, text: str, end: End, port: Port) -> Any:
        old = self._open_graph.wiring.values.get(end.node, {}).get(end.port)
        if is_number(old) and (change := parse_change(text)):
            return kinds.as_number(change(old))
        value = from_text(text, port.kind)
        if port.kind is kinds.SCENE and value and not value.lower().endswith(".json"):
            return value.removesuffix(".scene") + SUFFIX  # The Assets tab shows it with no ending.
        if port.kind is kinds.TEMPLATE and is_prefab_path(value):
            return value
        if port.kind in (kinds.SLOT, kinds.TEMPLATE) and value:
            return _slot_id(self._open_graph.document.scene, value) or None
        return value

    def _candidates(self, end: End, port: Port) -> Iterable[str]:
        scene, slot_id = self._open_graph.document.scene, self._canvas.graph_scene.debugger.slot
        if port.kind in (kinds.SLOT, kinds.TEMPLATE):
            return map(_listed, scene.slots.values())
        if port.kind is kinds.COLLIDER:
            own = scene.slots[slot_id].colliders if slot_id and slot_id in scene.slots else []
            return chain(
                (collider_reference(slot_id, each.id) for each in own), scene.collider_slots
            )
        if port.kind is kinds.SCENE:
            files = sorted([*scene.folder.glob(f"*{SUFFIX}"), *scene.folder.glob(f"*/*{SUFFIX}")])
            return (each.relative_to(scene.folder).as_posix() for each in files)
        if port.kind is kinds.FIELD:
            return fields_of(COMPONENTS[self._open_graph.wiring.values[end.node]["component"]])
        if port.name in ("tag", "other_tag"):
            return dict.fromkeys(tag for slot in scene.slots.values() for tag in slot.tags)
        lists: dict[str, Iterable[str]] = {
            "variable": self._open_graph.graph.variables | scene.settings.variables,
            "profile": BUILT_IN_PROFILES | scene.settings.profiles,
            "key": _KEYS,
            "name": ()
            if self._open_graph.wiring.types[end.node].name == "Find"
            else _event_names(scene),
        }
        return lists.get(port.name, ())


def _event_names(scene: Scene) -> Iterable[str]:
    nodes = (node for graph in scene.settings.graphs.values() for node in graph.nodes)
    named = (n.inputs.get("name") for n in nodes if n.type in ("OnEvent", "SendEvent", "Broadcast"))
    return dict.fromkeys([*(name for name in named if isinstance(name, str)), *_EVENTS])


def _listed(slot: Slot) -> str:
    return slot.id if slot.label == slot.id else f"{slot.name} ({slot.id})"


def _slot_id(scene: Scene, text: str) -> str:
    """The slot with that id, or else the first that has that name or is listed so."""
    if text in scene.slots or text.casefold() == "self":
        return text if text in scene.slots else ""
    for slot in scene.slots.values():
        if text.casefold() in (slot.name.casefold(), _listed(slot).casefold()):
            return slot.id
    raise unknown("slot", text, scene.slots)
