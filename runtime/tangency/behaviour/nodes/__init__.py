"""The nodes, a module for each family. Their names and their ports' are part of the file format."""

from tangency.behaviour.nodes import (
    characters,
    contacts,
    events,
    fields,
    flow,
    joints,
    maths,
    motion,
    queries,
    slots,
    text,
    variables,
    vectors,
    world,
)

__all__ = [
    "characters",
    "contacts",
    "events",
    "fields",
    "flow",
    "joints",
    "maths",
    "motion",
    "queries",
    "slots",
    "text",
    "variables",
    "vectors",
    "world",
]
