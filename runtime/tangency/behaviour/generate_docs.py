"""Prints the node reference: `python -m tangency.behaviour.generate_docs > docs/nodes.md`."""

import sys
from itertools import groupby

from tangency.behaviour.declaration import NodeType, Port
from tangency.behaviour.kinds import as_text
from tangency.behaviour.library import CATEGORIES, NODE_TYPES

_INTRODUCTION = """\
# Nodes

Every node, with the type and port names that a scene file uses. [Graphs](graphs.md) explains the
language. A slot input that is left empty means the behaviour's own slot.

This page is generated: `python -m tangency.behaviour.generate_docs > docs/nodes.md`.
"""


def node_reference() -> str:
    parts = [_INTRODUCTION, " · ".join(f"[{each}](#{each.lower()})" for each in CATEGORIES) + "\n"]
    for category, types in groupby(NODE_TYPES.values(), lambda each: each.category):
        parts += [f"## {category}\n", *map(_section, types)]
    return "\n".join(parts)


def _section(node_type: NodeType) -> str:
    sides = (("In", node_type.ports_in), ("Out", node_type.ports_out))
    lines = [
        f"- {side}: {', '.join(map(_port, ports.values()))}\n" for side, ports in sides if ports
    ]
    heading = f"### {node_type.title}\n\n{node_type.help}\n\n- Type: `{node_type.name}`\n"
    return heading + "".join(lines)


def _port(port: Port) -> str:
    kind = " / ".join(port.kind.options) or port.kind.name
    default = "" if port.default in (None, "", ()) else f" = {as_text(port.default)}"
    return f"`{port.name}` ({kind}{default})"


if __name__ == "__main__":
    sys.stdout.buffer.write(node_reference().encode())
