"""glTF 2.0: `schema` types the JSON, `container` opens a file, and the rest read from one."""
