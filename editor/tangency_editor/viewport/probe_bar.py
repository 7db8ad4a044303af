"""The query filter of the ray probe."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout

from tangency.scene.settings import BUILT_IN_PROFILES, Settings
from tangency_editor.viewport.option_bars import OptionBar
from tangency_editor.widgets.labels import plain_label


class ProbeBar(OptionBar):
    filter_changed = Signal(object)
    """The keyword arguments for `raycast`."""

    def __init__(self) -> None:
        super().__init__()
        self.profile = QComboBox()
        self.profile.setToolTip("The ray's own profile")
        self.profile.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.profile.setMaximumWidth(200)
        self.blocks = QCheckBox("Blocks")
        self.blocks.setToolTip("Hit what blocks this profile")
        self.overlaps = QCheckBox("Overlaps")
        self.overlaps.setToolTip("Hit triggers and what overlaps this profile")
        self.blocks.setChecked(True)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 4, 8, 4)
        for widget in (plain_label("Cast as"), self.profile, self.blocks, self.overlaps):
            row.addWidget(widget)
        self.profile.currentTextChanged.connect(self._announce)
        self.blocks.toggled.connect(self._announce)
        self.overlaps.toggled.connect(self._announce)
        self._names: list[str] = []

    def set_profiles(self, settings: Settings) -> None:
        if (names := [*BUILT_IN_PROFILES, *settings.profiles]) != self._names:
            self._names, chosen = names, self.profile.currentText()
            self.profile.clear()
            self.profile.addItems(names)
            self.profile.setCurrentText(chosen)

    def _announce(self) -> None:
        self.filter_changed.emit(
            {
                "profile": self.profile.currentText(),
                "include_blocks": self.blocks.isChecked(),
                "include_overlaps": self.overlaps.isChecked(),
            }
        )
