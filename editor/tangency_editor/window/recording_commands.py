"""Saving and opening recordings, exporting the timeline, and Save as Test."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu

from tangency.playtesting.report import Witness
from tangency.recording import recording_file
from tangency.recording.csv_export import as_csv
from tangency.recording.recording import Recording
from tangency.scene.errors import SceneError
from tangency.scene.file_io import write_atomically
from tangency.scene.scene_file import load
from tangency.testing import scene_test
from tangency.testing.scene_test import SceneTest, save_test
from tangency.testing.subprocess_runner import run_in_subprocess
from tangency_editor.panels.timeline.expectations import ExpectationsDialog
from tangency_editor.widgets.dialogs import confirm, format_error, show_message
from tangency_editor.widgets.progress import run_to_end, run_with_progress
from tangency_editor.window.commands import command
from tangency_editor.window.file_commands import FileCommands
from tangency_editor.window.trust_prompt import scripts_allowed
from tangency_editor.window.workspace import Workspace


class RecordingCommands(QObject):
    def __init__(self, menu: QMenu, workspace: Workspace, file_commands: FileCommands) -> None:
        super().__init__(menu)
        self._workspace, self._file_commands = workspace, file_commands
        self._document, self._recording_player = workspace.document, workspace.recording_player
        menu.addSeparator()
        help = "Look through a play that was saved."
        opening = command(menu, "&Open Recording…", self._choose, "", "folder-play-outline", help)
        help = "Save the play with its scene and input, for anyone to open."
        save = command(menu, "Save &Recording…", self._save, "", "content-save-move-outline", help)
        help = "Save the timeline's rows, as filtered, for a spreadsheet."
        export = command(menu, "E&xport Timeline…", self._export, "", "table-arrow-right", help)
        help = "Keep this play's input, and check that it always has the same outcome."
        test = command(menu, "Save &as Test…", self._save_as_test, "", "test-tube", help)
        self._needing_a_play = save, export, test
        workspace.timeline.add_commands(opening, save, export, test)
        file_commands.recording_chosen.connect(self.open)
        self._recording_player.changed.connect(self._refresh)
        self._refresh()

    def open(self, path: Path) -> None:
        """Opens a recording, and its scene's file too if that still matches what was played."""
        document, file_commands = self._document, self._file_commands
        with self._reporting("The recording was not opened"):
            recording = run_with_progress(
                self._workspace,
                f"Opening {path.name}",
                lambda _: recording_file.open_recording(path, likely_source=document.path),
            )
            if recording is None:
                return
            is_open = document.path and document.path.resolve() == recording.source
            if is_open and not document.modified:
                document.end_play()
            elif not file_commands.may_close():
                return
            elif recording.source:
                file_commands.show(load(recording.source), recording.source)
            else:
                file_commands.show(recording.scene.copy(), None)
            self._recording_player.load(recording)
            self._workspace.show_panel(self._workspace.timeline)
            self._recording_player.go_to(recording.opens_at or 0)
            document.selection.set(x for x in recording.about if x in document.scene.slots)
            if document.selection:
                self._workspace.viewport.frame_selection()

    def save_witness(self, witness: Witness, name: str) -> None:
        self._save_test(witness.save, name)

    def _refresh(self) -> None:
        for action in self._needing_a_play:
            action.setEnabled(self._recording_player.recording is not None)

    def _paused_recording(self) -> Recording:
        """The recording, with any play paused so that it does not run on behind a dialog."""
        if self._document.playing:
            self._recording_player.go_to(self._recording_player.step)
        assert self._recording_player.recording
        return self._recording_player.recording

    def _choose(self) -> None:
        folder, kinds = self._file_commands.usual_folder(), f"Recordings (*{recording_file.SUFFIX})"
        file, _ = QFileDialog.getOpenFileName(
            self._workspace, "Open a recording", str(folder), kinds
        )
        if file:
            self.open(Path(file))

    def _save(self) -> None:
        recording = self._paused_recording()
        if path := self._ask_where("Save the recording", "Recordings", recording_file.SUFFIX):
            recording.opens_at = (
                self._recording_player.step
                if self._recording_player.step < recording.last_step
                else None
            )
            recording.source = self._document.path
            with self._reporting("The recording was not saved"):
                self._write(path, lambda: recording_file.save_recording(recording, path))

    def _export(self) -> None:
        recording = self._paused_recording()
        if path := self._ask_where("Export the timeline", "CSV", ".csv"):
            with self._reporting("The timeline was not exported"):
                tracks = self._workspace.timeline.shown_tracks()
                self._write(path, lambda: write_atomically(path, as_csv(recording, tracks)))

    def _write(self, path: Path, write: Callable[[], object]) -> None:
        run_to_end(self._workspace, f"Saving {path.name}", lambda _: write())
        self._document.notice.emit(f"Saved {path}")

    def _save_as_test(self) -> None:
        recording = self._paused_recording()
        if recording.last_step < 1:
            show_message(self._workspace, "Save as Test", "The play has not run a step yet.")
            return
        dialog = ExpectationsDialog(self._workspace, recording, recording.last_step)
        accepted, steps, expect = dialog.exec(), dialog.steps.value(), dialog.ticked
        dialog.deleteLater()
        if accepted:
            inputs = tuple(given for given in recording.inputs if given.step <= steps)
            self._save_test(
                lambda path, scene: save_test(
                    SceneTest(scene, steps, expect, inputs, recording.setup), path
                )
            )

    def _save_test(self, write: Callable[[Path, Path], None], name: str = "") -> None:
        """`write` is given the test's file and the scene's."""
        if not self._has_saved_scene() or (scene := self._document.path) is None:
            return
        if path := self._ask_where("Save the test", "Scene tests", scene_test.SUFFIX, name):
            with self._reporting("The test was not saved"):
                write(path, scene)
                self._run_saved_test(path)

    def _has_saved_scene(self) -> bool:
        if self._document.path and not self._document.modified:
            return True
        text = "A test runs the scene's file, so the scene must be saved first."
        return (
            confirm(self._workspace, "Save the scene?", text, "Save") and self._file_commands.save()
        )

    def _run_saved_test(self, path: Path) -> None:
        """Runs the new test at once, since the saved scene may differ from the one played."""
        self._document.notice.emit(f"Saved {path}")
        if (allowed := scripts_allowed(self._workspace, self._document.authored)) is None:
            return
        outcome = run_with_progress(
            self._workspace,
            "Trying the test",
            lambda _: run_in_subprocess(path, allow_scripts=allowed),
        )
        if outcome and outcome.passed:
            self._document.notice.emit(f"Saved {path}. It passes.")
        elif outcome:
            text = (
                f"{path.name} is saved, but it fails. The saved scene may differ from the one "
                "that was played, or a script may not do the same each time."
            )
            show_message(self._workspace, "The test fails", text, str(outcome))

    def _ask_where(self, title: str, kind: str, suffix: str, detail: str = "") -> Path | None:
        return self._file_commands.ask_where(title, f"{kind} (*{suffix})", suffix, detail)

    @contextmanager
    def _reporting(self, title: str) -> Iterator[None]:
        try:
            yield
        except SceneError as error:
            show_message(self._workspace, title, format_error(error))
