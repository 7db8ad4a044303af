"""The Graph panel: a canvas, its strip of tools, and the variables."""

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from tangency_editor.document.document import Document
from tangency_editor.graph.appearance import GRID
from tangency_editor.graph.canvas import GraphCanvas
from tangency_editor.graph.debugger import Debugger
from tangency_editor.graph.graph_bar import GraphBar
from tangency_editor.graph.graph_scene import GraphScene
from tangency_editor.graph.layout import bounds, node_rect
from tangency_editor.graph.open_graph import OpenGraph
from tangency_editor.graph.variable_list import VariableList
from tangency_editor.operations.graph_attachments import collider_reference
from tangency_editor.widgets.layouts import column


class GraphPanel(QWidget):
    """Shows the graph of the selected slot, or none if it has none, or one chosen from the list."""

    debug_changed = Signal(object)
    """The Debugging to hand to `world.behaviours.debug`. It comes again as each play begins."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.open_graph = OpenGraph(document, self)
        self.debugger = Debugger(self.open_graph)
        self.canvas = GraphCanvas(GraphScene(self.open_graph, self.debugger))
        self.bar = GraphBar(self.canvas)
        self.variables = VariableList(self.open_graph)
        self._lay_out()
        self._following = QTimer(self, singleShot=True, interval=50)
        self._following.timeout.connect(self._follow_selection)
        self._pause_shown: object = None
        document.selection.changed.connect(self._follow_selection)
        self.canvas.slots_dragged_in.connect(self._following.stop)
        self.variables.editor.refused.connect(self.canvas.refuse)
        self.debugger.debugging_changed.connect(self.debug_changed)
        self.debugger.changed.connect(self._reveal_pause)

    def _lay_out(self) -> None:
        splitter = QSplitter()
        splitter.addWidget(self.canvas)
        splitter.addWidget(self.variables)
        splitter.setStretchFactor(0, 1)
        splitter.setCollapsible(0, False)
        splitter.setSizes([800, 210])
        column(self.bar, splitter, on=self, spacing=0).setStretch(1, 1)
        self.setFocusProxy(self.canvas)

    def add_contact_handler(self, collider_id: str) -> None:
        """Shows a collider's On Contact Start, first making it and its graph if need be."""
        slot, open_graph = self._document.scene.locate(collider_id)[0], self.open_graph
        reference = collider_reference(slot.id, collider_id)
        with self._document.transaction("Add On Contact Start"):
            open_graph.show_graph_of(slot.id)
            if slot.id not in open_graph.users:
                open_graph.create([slot.id])
            self.debugger.follow(slot.id)
            for node in open_graph.graph.nodes:
                named = node.inputs.get("collider") in (reference, collider_id)
                if node.type == "OnContactStart" and named:
                    self.show_node(open_graph.name or "", node.id, slot.id)
                    return
            taken = bounds(map(node_rect, open_graph.graph.nodes))
            corner = QPointF() if taken.isNull() else taken.bottomLeft() + QPointF(0, 3 * GRID)
            self.canvas.commands.add_node("OnContactStart", corner, {"collider": reference})
        if len(open_graph.graph.nodes) == 1:
            self.canvas.frame_all()

    def show_node(self, graph: str, node: str | None, slot_id: str | None = None) -> None:
        """Opens a graph at a node, as a fault or a problem names them."""
        self._following.stop()
        self.open_graph.show(graph)
        self.debugger.follow(slot_id)
        if self.open_graph.name == graph and node in self.canvas.graph_scene.nodes:
            self.canvas.graph_scene.select([node])
            self.canvas.reveal(node)

    def _follow_selection(self) -> None:
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._following.start()  # The press may begin a drag of that slot into this graph.
            return
        self.open_graph.show_graph_of(self._document.selection.primary)
        self.debugger.follow(self._document.selection.primary)

    def _reveal_pause(self) -> None:
        node = self.debugger.paused_node
        if self.debugger.pause is not self._pause_shown and node in self.canvas.graph_scene.nodes:
            self._pause_shown = self.debugger.pause
            self.canvas.reveal(node)
