"""Every node type, by name, in the order of the palette and the reference."""

import tangency.behaviour.nodes  # noqa: F401  Importing the nodes declares them.
from tangency.behaviour.declaration import DECLARED, NodeType

CATEGORIES = (
    "Events",
    "Flow",
    "Variables",
    "Logic",
    "Maths",
    "Vectors",
    "Text",
    "Slots",
    "Motion",
    "Queries",
    "World",
    "Characters",
)


def _palette_order(node_type: NodeType) -> tuple[int, bool]:
    """Within a category, the nodes of the module that it is named after come first."""
    main_module = "contacts" if node_type.category == "Events" else node_type.category.lower()
    return CATEGORIES.index(node_type.category), not node_type.function.__module__.endswith(
        main_module
    )


NODE_TYPES = {each.name: each for each in sorted(DECLARED.values(), key=_palette_order)}
