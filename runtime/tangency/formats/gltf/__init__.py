"""glTF 2.0 with its physics extensions. Start at `importer`, `exporter` or `meshes`."""
