"""Scenes to and from glTF with its physics extensions. Start at `importer` or `exporter`."""
