"""Prefabs. A scene in memory holds each instance's slots, and its file only what differs."""
