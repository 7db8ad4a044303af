"""Drives a GraphPanel with mouse and key events."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tangency.behaviour.wiring import End
from tangency_editor.widgets.picker import Picker

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier


class GraphDriver:
    """Ports are written "node.port". Points are in the canvas's pixels."""

    def __init__(self, panel):
        self.panel = panel
        self.canvas = panel.canvas
        self.graph_scene = panel.canvas.graph_scene
        self.node_picker = panel.canvas.commands.node_picker

    @property
    def graph(self):
        return self.panel.open_graph.graph

    def node(self, node_id):
        return next(node for node in self.graph.nodes if node.id == node_id)

    def at(self, scene_point):
        return self.canvas.mapFromScene(scene_point)

    def output(self, port):
        return self.at(self.graph_scene.anchor(End.parse(port), is_output=True))

    def input(self, port):
        return self.at(self.graph_scene.anchor(End.parse(port), is_output=False))

    def field(self, port):
        item = self.graph_scene.nodes[End.parse(port).node]
        return self.at(item.mapToScene(item.geometry.inputs[End.parse(port).port].field.center()))

    def title(self, node_id):
        return self.at(self.graph_scene.nodes[node_id].mapToScene(QPointF(40, 12)))

    def click(self, point, button=LEFT, modifiers=PLAIN):
        QTest.mouseClick(self.canvas.viewport(), button, modifiers, point)

    def hold(self, start, end, button=LEFT):
        QTest.mousePress(self.canvas.viewport(), button, PLAIN, start)
        for point in ((start + end) / 2, end):
            QTest.mouseMove(self.canvas.viewport(), point)

    def release(self, point, button=LEFT):
        QTest.mouseRelease(self.canvas.viewport(), button, PLAIN, point)

    def drag(self, start, end, button=LEFT):
        self.hold(start, end, button)
        self.release(end, button)

    def key(self, key, modifiers=PLAIN):
        QTest.keyClick(self.canvas, key, modifiers)

    def type_into(self, box, text):
        assert box.isVisible()
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key.Key_Return)

    def choose(self, search):
        """Takes the best match in the open palette, and gives the new node's id."""
        self.type_into(self.node_picker.search, search)
        return self.graph.nodes[-1].id

    def add(self, search, x, y):
        self.click(QPoint(x, y), Qt.MouseButton.RightButton)
        return self.choose(search)

    def add_from(self, output, search, across=70, down=0):
        """Drops a wire on the empty canvas beside its port, and picks the node for it."""
        self.drag(self.output(output), self.output(output) + QPoint(across, down))
        return self.choose(search)

    def wire(self, output, target):
        self.drag(self.output(output), self.input(target))

    def set_input(self, port, text):
        """Types a value, or picks it from the port's menu."""
        self.click(self.field(port))
        if self.canvas.inline.editor.isVisible():
            self.type_into(self.canvas.inline.editor, text)
        else:
            self.pick_from_menu(text)

    def pick_from_menu(self, text):
        menu = QApplication.activePopupWidget()
        if isinstance(menu, Picker):
            self.type_into(menu.search, text)
            return
        action = next(each for each in menu.actions() if each.text() == text)
        QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())

    def press_tool(self, action):
        QTest.mouseClick(self.panel.bar.widgetForAction(action), LEFT)
