"""What the whole window's commands cost with 1,000 and 100,000 slots.

Run `python -m tests.benchmarks.editor_scale` on a display. The viewport is hidden, so that drawing,
which `tests.benchmarks.drawing` measures, is left out.
"""

import os
import tempfile
from itertools import count
from statistics import median
from time import perf_counter

from PySide6.QtWidgets import QApplication

from tangency.scene.components import Collider
from tangency.scene.edits import RemoveSlots, SetField
from tangency.scene.scene import Scene
from tangency.scene.slot import Slot
from tangency_editor.document.fragments import duplicate
from tangency_editor.window.main_window import MainWindow
from tangency_editor.window.theme import apply_theme

SIZES = (1_000, 100_000)
REPEATS = 15


def commands(window, size):
    document, numbers = window.document, count(1)

    def edit(*path):
        slot = document.selection.primary
        document.apply("Edit", SetField(slot, path, next(numbers) / 100))

    return {
        "select": lambda: document.selection.set([f"s{size - next(numbers)}"]),
        "edit a field": lambda: edit("components", 0, "friction"),
        "move": lambda: edit("position", 1),
        "undo": document.undo,
        "duplicate": lambda: duplicate(document, "Duplicate", document.selection.ids),
        "delete": lambda: document.apply("Delete", RemoveSlots((f"s{next(numbers)}",))),
        "undo a delete": document.undo,
        "search": lambda: window.workspace.outliner.search.setText(f"s{next(numbers)}"),
    }


def milliseconds(window, command):
    start = perf_counter()
    command()
    for _ in range(3):
        QApplication.processEvents()
    elapsed = perf_counter() - start
    window.files.autosave.flush()
    return elapsed * 1000


def measure(size):
    window = MainWindow()
    places = ((index % 300 * 2.0, 0.0, index // 300 * 2.0) for index in range(size))
    slots = (Slot(f"s{i}", position=at, components=(Collider(),)) for i, at in enumerate(places))
    window.document.open(Scene(slots))
    window.workspace.viewport.hide()
    window.show()
    times = {
        name: median(milliseconds(window, command) for _ in range(REPEATS))
        for name, command in commands(window, size).items()
    }
    window.document.open(Scene())
    window.close()
    return times


def main():
    application = QApplication([])
    apply_theme(application)
    with tempfile.TemporaryDirectory() as home:
        os.environ["TANGENCY_HOME"] = home
        small, large = map(measure, SIZES)
    print(f"{'ms':16}{SIZES[0]:>10,}{SIZES[1]:>10,}{'ratio':>8}")
    for name in small:
        print(f"{name:16}{small[name]:10.1f}{large[name]:10.1f}{large[name] / small[name]:8.1f}")


if __name__ == "__main__":
    main()
