"""The user: input, view, laser, anchors and haptics."""
