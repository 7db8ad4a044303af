"""The icon of each kind of component."""

from collections import defaultdict

from tangency.scene import components
from tangency.scene.components import BaseComponent

COMPONENT_ICONS: dict[type[BaseComponent], str] = defaultdict(
    lambda: "puzzle-outline",
    {
        components.User: "human",
        components.CharacterController: "run",
        components.BodyPart: "hand-back-right-outline",
        components.Anchor: "seat-outline",
        components.HapticVolume: "vibrate",
        components.Cutout: "vector-difference-ab",
        components.HapticPointSampler: "radar",
        components.Objective: "flag-checkered",
        components.Mover: "elevator",
        components.Joint: "link-variant",
        components.Grabbable: "hand-front-right-outline",
        components.Body: "weight",
        components.Surface: "texture-box",
        components.Collider: "cube-outline",
        components.Visual: "palette-outline",
        components.Behaviour: "graph-outline",
        components.Script: "language-python",
    },
)
"""A slot's own icon is that of the first of these that it holds."""
PREFAB_ICON = "package-variant"
