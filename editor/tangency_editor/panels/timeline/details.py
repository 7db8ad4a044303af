"""What ran in the step under the cursor, and what it changed, the chosen track's runs first."""

from collections.abc import Iterator
from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from tangency.behaviour.activity import Change, Run
from tangency.behaviour.library import NODE_TYPES
from tangency.recording.recording import Recording
from tangency.recording.tracks import Track
from tangency.scene.edits import AddSlots, RemoveSlots
from tangency.scene.errors import SceneError
from tangency.scene.scene import Scene
from tangency.testing.wording import value_in_words
from tangency.world.frame import Frame
from tangency_editor.panels.timeline.track_view import bar_in_words
from tangency_editor.widgets import style
from tangency_editor.widgets.plain_text import tooltip

_MOST_LISTED = 40
_PLACE = Qt.ItemDataRole.UserRole


class StepDetails(QTreeWidget):
    node_wanted = Signal(str, object, object)
    """A graph, the slot that runs it, and a node."""

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setExpandsOnDoubleClick(False)
        self.itemActivated.connect(self._open)
        self.show_hint()

    def show_hint(self) -> None:
        self.clear()
        self.addTopLevelItem(_item("Click a bar to see the nodes that it ran.", style.MUTED))

    def present(self, recording: Recording, scene: Scene, step: int, track: Track | None) -> None:
        self.clear()
        frame, factory = recording.frame(step), _ItemFactory(recording, scene)
        runs = frame.activity.runs
        bars = (
            [bar for bar in track.bars if bar.start <= step <= (bar.end or step)] if track else []
        )
        own = [run for run in runs if track and track.has_caused(run)]
        items = [_item(bar_in_words(bar), style.ACCENT) for bar in bars[:_MOST_LISTED]]
        items += map(factory.run, own[:_MOST_LISTED])
        if not own and any(step in (bar.start, bar.end) for bar in bars):
            items.append(_item("It ran no nodes.", style.MUTED))
        self.addTopLevelItems(items)
        self.expandAll()
        others = sorted((run for run in runs if run not in own), key=lambda run: run.cause is None)
        rest = [*factory.outcome(frame), *map(factory.run, others[:_MOST_LISTED])]
        if more := max(len(others) - _MOST_LISTED, 0) + frame.activity.runs_left_out:
            rest.append(_item(f"and {more:,} more runs", style.MUTED))
        heading = (
            f"{'Also in' if items else 'In'} step {step:,}:"
            if rest
            else f"Nothing ran in step {step:,}."
        )
        if rest or not items:
            self.addTopLevelItems([_item(heading, style.MUTED), *rest])

    def _open(self, item: QTreeWidgetItem) -> None:
        if place := item.data(0, _PLACE):
            self.node_wanted.emit(*place)


class _ItemFactory:
    def __init__(self, recording: Recording, scene: Scene) -> None:
        self._recording, self._scene = recording, scene

    def run(self, run: Run) -> QTreeWidgetItem:
        who = self._recording.slot_label(run.slot)
        top = self._node(run, run.start, f'  in "{run.graph}" on {who}', style.TEXT)
        for each in run.nodes:
            if each.change:
                top.addChild(self._node(run, each.node, self._change(each.change), style.GOOD))
            else:
                top.addChild(self._node(run, each.node, "", style.TEXT))
        return top

    def outcome(self, frame: Frame) -> Iterator[QTreeWidgetItem]:
        """What the step changed, which for a script is all that is known."""
        recording = self._recording
        for fault in frame.faults[:_MOST_LISTED]:
            yield _item(fault.message, style.ERROR)
        with suppress(SceneError):  # The first step that is kept has none before it.
            before = recording.frame(frame.step - 1).variables
            for name, value in frame.variables.items():
                if before.get(name) != value:
                    change = Change(None, name, before.get(name), value)
                    yield _item(self._change(change).strip(), style.GOOD)
        for edit in frame.edits[:_MOST_LISTED]:
            if isinstance(edit, RemoveSlots) and edit.ids:
                yield _item(f"{recording.slot_label(edit.ids[0])} is destroyed", style.GOOD)
            elif isinstance(edit, AddSlots) and edit.slots:
                yield _item(f"{recording.slot_label(edit.slots[0].id)} is added", style.GOOD)
        for line in frame.logs[:_MOST_LISTED]:
            yield _item(f"Log: {line.text}", style.TEXT)

    def _node(self, run: Run, node_id: str, more: str, color: str) -> QTreeWidgetItem:
        graph = self._scene.settings.graphs.get(run.graph)
        kind = next((x.type for x in graph.nodes if x.id == node_id), "") if graph else ""
        text = (NODE_TYPES[kind].title if kind in NODE_TYPES else node_id) + more
        item = _item(text, color)
        item.setToolTip(0, tooltip(f"{text}\nDouble-click to see the node."))
        item.setData(0, _PLACE, (run.graph, run.slot, node_id))
        return item

    def _change(self, change: Change) -> str:
        owner = f"{self._recording.slot_label(change.slot)} " if change.slot else ""
        before, after = (value_in_words(each, digits=4) for each in (change.before, change.after))
        return f"  {owner}{change.what}: {before} → {after}"


def _item(text: str, color: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem([text.replace("\n", " ")])
    item.setForeground(0, QColor(color))
    item.setToolTip(0, tooltip(text))
    return item
