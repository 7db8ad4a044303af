"""The scene's problems that bear on one pair: their shapes, and what their listeners run."""

from collections.abc import Iterable

from tangency.behaviour.contact_listeners import ListenerIndex
from tangency.checks.problem import Problem
from tangency.explaining.excerpt import chain_of
from tangency.explaining.explanation import Mark, Reason, Topic
from tangency.scene.scene import Scene
from tangency_editor.operations.graph_attachments import graphs_of

_OF_SHAPES = {"buried-trigger", "collider-misfit"}
_OF_MOVERS = {"mover-cannot-move", "mover-ignores-open"}
_OF_GRAPHS = {"misspelt-variable", "wrong-variable-kind"}
_UNWIRED = "unwired-event"


def unchanged(problems: list[Problem], authored: Scene, shown: Scene) -> list[Problem]:
    """The authored scene's problems that still hold in a running or recorded one."""
    if shown is authored:
        return problems
    before, now = authored.settings, shown.settings
    # As text, because 0 == False.
    if before.graphs != now.graphs or repr(before.variables) != repr(now.variables):
        return []
    return [
        x for x in problems if authored.slots.get(x.slot or "") == shown.slots.get(x.slot or "")
    ]


def shape_problems(
    scene: Scene, colliders: Iterable[str], problems: Iterable[Problem]
) -> list[Reason]:
    holders = {scene.collider_slots.get(each) for each in colliders}
    return [_reason(each) for each in problems if each.code in _OF_SHAPES and each.slot in holders]


def behaviour_problems(
    scene: Scene, colliders: Iterable[str], problems: Iterable[Problem]
) -> list[Reason]:
    codes = _OF_MOVERS | _OF_GRAPHS | {_UNWIRED}
    if not (candidates := [each for each in problems if each.code in codes]):
        return []
    index, chains = ListenerIndex(scene), {each: chain_of(scene, each) for each in colliders}
    listeners = [each for id, chain in chains.items() for each in index.of_collider(id, chain)]
    involved = {each.slot for each in listeners} | {x.id for each in chains.values() for x in each}
    graphs = {each.graph for each in listeners}

    def is_related(problem: Problem) -> bool:
        if problem.code == _UNWIRED:
            # The listener's own line says as much, so this is shown only for its fix.
            is_listener = any((x.graph, x.node) == (problem.graph, problem.node) for x in listeners)
            return is_listener and bool(problem.fixes)
        if problem.code in _OF_MOVERS:
            return not involved.isdisjoint({problem.slot, problem.other} - {None})
        # The other slot of a misspelt variable is one that reads it.
        reader = scene.slots.get(problem.other or "")
        return not graphs.isdisjoint((problem.graph, *(graphs_of(reader) if reader else ())))

    return [_reason(each) for each in candidates if is_related(each)]


def _reason(problem: Problem) -> Reason:
    return Reason(Topic.PROBLEM.value, problem.message, Mark.STOPS, problem.fixes[:1])
