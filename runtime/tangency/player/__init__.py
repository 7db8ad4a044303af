"""The user: input, view, laser, carrying, anchors and haptics."""
