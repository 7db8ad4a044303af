"""When a contact starts and ends, and how it behaves in between."""

from typing import Final, NamedTuple

START_GAP: Final = 0.001
"""Metres. A contact starts within this gap."""
END_GAP: Final = 0.01
"""Metres. A contact ends beyond this gap, so nothing flickers at rest."""


class ContactSettings(NamedTuple):
    """How one contact behaves in one step."""

    friction: float
    restitution: float
    skip: bool = False
