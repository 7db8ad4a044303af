"""The Playtest panel."""
