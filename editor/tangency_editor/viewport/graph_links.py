"""Lines from each slot that has a graph to the slots that the graph acts on."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from tangency.behaviour.declaration import Style
from tangency.behaviour.library import NODE_TYPES
from tangency.behaviour.references import GraphRoles
from tangency.geometry.transforms import floats, lengths, normalised
from tangency.scene.components import Behaviour
from tangency.scene.edits import Edit, SetField
from tangency.scene.fields import Role
from tangency.scene.graphs import Graph
from tangency.scene.scene import Scene
from tangency_editor.render.camera import View
from tangency_editor.render.debug_draw import DebugDraw
from tangency_editor.render.palette import rgb
from tangency_editor.render.render_scene import POSE_FIELDS
from tangency_editor.viewport.presenter import Presenter

LINK_COLOR = rgb(0xB48CFF)
_MOST_LINKS, _MOST_SOURCES = 200, 2000
"""These bound the cost of an edit in a huge scene. The selection's links come first."""
_HEAD_PIXELS = 11
_ROLES = Role.SLOT, Role.COLLIDER


class Link(NamedTuple):
    source: str
    target: str


class _Mentions(NamedTuple):
    """What a graph names: in nodes' inputs, with whether it listens there, and by variables."""

    graph: Graph
    inputs: list[tuple[object, Role, bool]]
    variables: dict[str, Role]


class GraphLinks:
    """Owns the links, which are found again only after a change that is more than a move."""

    def __init__(self, presenter: Presenter) -> None:
        self.enabled = True
        self._presenter, self._document = presenter, presenter.document
        self._links: list[Link] | None = None
        self._mentions: dict[str, _Mentions] = {}
        self._document.edited.connect(self._follow_edits)
        self._document.replaced.connect(self._invalidate)
        self._document.opened.connect(self._mentions.clear)
        self._document.selection.changed.connect(self._invalidate)

    @property
    def links(self) -> list[Link]:
        if self._links is None:
            render_scene = self._presenter.render_scene
            selected = render_scene.subtrees(islice(self._document.selection, _MOST_SOURCES))
            sources = chain(
                filter(render_scene.behaviours.__contains__, selected), render_scene.behaviours
            )
            found = chain.from_iterable(map(self._links_of, islice(sources, _MOST_SOURCES)))
            self._links = list(dict.fromkeys(islice(found, _MOST_LINKS)))
        return self._links

    def set_enabled(self, on: bool) -> None:
        self.enabled = on
        self._presenter.changed.emit()

    def draw(self, view: View) -> DebugDraw:
        """Arrows, which are bold where either end is selected."""
        debug_draw = DebugDraw(occluded_opacity=0.4)
        if not (self.enabled and self.links):
            return debug_draw
        render_scene, document = self._presenter.render_scene, self._document
        table = render_scene.table
        rows = np.array([[render_scene.rows([end])[0] for end in link] for link in self.links])
        starts, ends = floats(table.spheres[rows.T, :3])
        shown = ~table.hidden[rows].any(axis=1) & (lengths(ends - starts) > 0.05)
        bold = np.array(
            [any(document.selection.covers(document.scene, end) for end in it) for it in self.links]
        )
        # The head is short of the end, which is usually inside the target.
        tips, back = starts + (ends - starts) * 0.6, normalised(starts - ends)
        aside = normalised(np.cross(back, view.camera.forward)) * 0.45
        sizes = floats([[view.pixel_size(each) * _HEAD_PIXELS] for each in tips])
        barbs = tips + (back + aside) * sizes, tips + (back - aside) * sizes
        for chosen, width, opacity in ((shown & ~bold, 1.5, 0.7), (shown & bold, 2.5, 1.0)):
            for first, second in ((starts, ends), (tips, barbs[0]), (tips, barbs[1])):
                debug_draw.lines(first[chosen], second[chosen], LINK_COLOR, width, opacity)
            debug_draw.dots(ends[chosen], LINK_COLOR, width * 3)
        return debug_draw

    def _links_of(self, slot_id: str) -> Iterator[Link]:
        scene = self._document.scene
        for each in scene.slots[slot_id].components:
            if isinstance(each, Behaviour) and each.enabled and each.graph in scene.settings.graphs:
                graph, inputs, variables = self._mentions_in(scene, each)
                values = scene.settings.variables | graph.variables | each.variables
                held = [(values.get(name), role, False) for name, role in variables.items()]
                for name, role, listens in dict.fromkeys([*inputs, *held]):
                    other = scene.collider_slots.get(str(name)) if role is Role.COLLIDER else name
                    if isinstance(other, str) and other in scene.slots and other != slot_id:
                        yield Link(other, slot_id) if listens else Link(slot_id, other)

    def _mentions_in(self, scene: Scene, behaviour: Behaviour) -> _Mentions:
        name, graph = behaviour.graph, scene.settings.graphs[behaviour.graph]
        if name not in self._mentions or self._mentions[name].graph is not graph:
            roles, wired = GraphRoles({name: graph}), {end for _, end in graph.wires}
            inputs: list[tuple[object, Role, bool]] = [
                (node.inputs.get(port), role, NODE_TYPES[node.type].style is Style.EVENT)
                for node in graph.nodes
                for port, role in roles(node).items()
                if role in _ROLES and f"{node.id}.{port}" not in wired
            ]
            variables = {key: role for key, role in roles(behaviour).items() if role in _ROLES}
            self._mentions[name] = _Mentions(graph, inputs, variables)
        return self._mentions[name]

    def _follow_edits(self, edits: list[Edit]) -> None:
        if not all(isinstance(edit, SetField) and edit.path[0] in POSE_FIELDS for edit in edits):
            self._invalidate()

    def _invalidate(self) -> None:
        self._links = None
