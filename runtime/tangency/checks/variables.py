"""Checks that a variable is spelt one way, and starts as a value that its ports take."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from tangency.behaviour.declaration import Style
from tangency.behaviour.kinds import BOOL, as_text
from tangency.behaviour.nodes.text import TEMPLATE_INPUTS
from tangency.behaviour.wiring import End
from tangency.checks.problem import Problem, Severity
from tangency.checks.scene_index import SceneIndex
from tangency.checks.variable_uses import Demand, Use, common_kind
from tangency.explaining.explanation import Fix
from tangency.scene.component_keys import key_of
from tangency.scene.edits import ABSENT, FieldPath, SetField
from tangency.scene.settings import Settings

_SHORTEST_TYPO = 5
"""Letters. Shorter names that differ by one are often two words, as "time" and "tile" are."""
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


def misspelt_variables(scene_index: SceneIndex) -> Iterator[Problem]:
    settings, uses = scene_index.scene.settings, scene_index.variable_uses
    per_slot = {
        name for hosts in scene_index.hosts.values() for _, x in hosts for name in x.variables
    }
    unset = {
        name: _words(name)
        for name in uses.reads
        if name and not uses.may_write(name) and name not in per_slot
    }
    for written in (name for name in uses.writes if name and not uses.may_read(name)):
        words = _words(written)
        if read := next((name for name, each in unset.items() if _alike(words, each)), None):
            fixes = (
                *_renaming(settings, f'Set "{read}" instead', uses.writes[written], written, read),
                *_renaming(settings, f'Read "{written}" instead', uses.reads[read], read, written),
            )
            text = (
                f'The variable "{written}" is set but never read, '
                f'and "{read}" is read but never set.'
            )
            found = _problem(scene_index, "misspelt-variable", text, uses.writes[written][0], fixes)
            reader = _host(scene_index, uses.reads[read][0])
            yield found if reader == found.slot else replace(found, other=reader)


def variables_of_wrong_kind(scene_index: SceneIndex) -> Iterator[Problem]:
    uses, told = scene_index.variable_uses, set()
    for demand in uses.demands:
        name = demand.variable
        for slot_id, path, value in _starting_values(scene_index, demand):
            if (slot_id, path) in told or demand.accepts(value):
                continue
            if (value is None and uses.may_write(name)) or _is_set_on_start(scene_index, demand):
                continue
            told.add((slot_id, path))
            fixes = []
            if kind := common_kind(uses.demands_on(name, demand.owner)):
                is_on = kind is BOOL and as_text(value).casefold() in ("1", "true")
                start = True if is_on else kind.blank
                label = f'Start "{name}" as {as_text(start)}'
                fixes.append(Fix(label, (SetField(slot_id, path, start),)))
            node_type = scene_index.parsed.wiring(demand.graph).types[demand.node]
            shown = f'"{value[:40]}"' if isinstance(value, str) else as_text(value)
            where = f" on {scene_index.scene.slot(slot_id).label}" if slot_id else ""
            text = (
                f'The variable "{name}" starts as {shown}{where}, but the '
                f"{node_type.inputs[demand.port].title} of {node_type.title} "
                f'in the graph "{demand.graph}" takes {demand.kind.noun}.'
            )
            use = Use(demand.graph, demand.node)
            yield _problem(scene_index, "wrong-variable-kind", text, use, tuple(fixes), slot_id)


def _problem(
    scene_index: SceneIndex,
    code: str,
    text: str,
    use: Use,
    fixes: tuple[Fix, ...],
    slot_id: str | None = None,
) -> Problem:
    slot_id = slot_id or _host(scene_index, use)
    return Problem(code, Severity.warning, text, slot_id, fixes, graph=use.graph, node=use.node)


def _host(scene_index: SceneIndex, use: Use) -> str | None:
    return next((each for each, _ in scene_index.hosts.get(use.graph, ())), None)


def _words(name: str) -> list[str]:
    return [each.casefold() for each in _WORD.findall(name)]


def _alike(one: list[str], other: list[str]) -> bool:
    """Whether two names differ only in case and separators, or by one slip of the finger."""
    a, b = "".join(one), "".join(other)
    if a == b:
        return bool(a)
    # A letter or a number that stands alone tells a series apart: "key_a" and "key_b".
    is_series = any(len(each) == 1 or each.isdigit() for each in set(one) ^ set(other))
    if is_series or max(len(a), len(b)) < _SHORTEST_TYPO:
        return False
    while a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    is_swap = a[:2] == b[1::-1] and a[2:] == b[2:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or is_swap


def _renaming(settings: Settings, label: str, uses: list[Use], old: str, new: str) -> Iterator[Fix]:
    """The fix, if each use is by a node's `variable` input and can see a variable `new`."""
    edits = []
    for graph, node in uses:
        nodes = settings.graphs[graph].nodes
        index = [each.id for each in nodes].index(node)
        is_declared = new in settings.variables or new in settings.graphs[graph].variables
        if not is_declared or nodes[index].type in TEMPLATE_INPUTS:
            return
        edits.append(SetField(None, ("graphs", graph, "nodes", index, "inputs", "variable"), new))
    for graph in dict.fromkeys(each.graph for each in uses):
        if old in settings.graphs[graph].variables:
            edits.append(SetField(None, ("graphs", graph, "variables", old), ABSENT))
    if old in settings.variables:
        edits.append(SetField(None, ("variables", old), ABSENT))
    yield Fix(label, tuple(edits))


def _starting_values(
    scene_index: SceneIndex, demand: Demand
) -> Iterator[tuple[str | None, FieldPath, Any]]:
    """Each declaration that a port may be given: its slot if any, its path and its value."""
    scene, name = scene_index.scene, demand.variable
    hosts = scene_index.hosts.get(demand.graph, [])
    own = [(slot_id, each) for slot_id, each in hosts if name in each.variables]
    if not hosts or len(own) < len(hosts):
        if demand.owner is not None:
            value = scene.settings.graphs[demand.owner].variables[name]
            yield None, ("graphs", demand.owner, "variables", name), value
        elif name in scene.settings.variables:
            yield None, ("variables", name), scene.settings.variables[name]
    for slot_id, behaviour in own:
        if not demand.accepts(value := behaviour.variables[name]):
            slot = scene.slot(slot_id)
            key = key_of(slot, slot.components.index(behaviour))
            yield slot_id, ("components", key, "variables", name), value


def _is_set_on_start(scene_index: SceneIndex, demand: Demand) -> bool:
    """Whether On Start replaces the declared value, with no branch or wait on the way."""
    for graph, writer in scene_index.variable_uses.writes.get(demand.variable, ()):
        wiring = scene_index.parsed.wiring(graph)
        if wiring.types[writer].name != "SetVariable" or demand.owner not in (None, graph):
            continue
        if wiring.is_wired(writer, "value") or demand.accepts(wiring.values[writer]["value"]):
            reached = [node for node, each in wiring.types.items() if each.name == "OnStart"]
            for node in reached:
                following = (end.node for end in wiring.targets.get(End(node, "next"), ()))
                reached += [
                    each
                    for each in following
                    if wiring.types[each].style is Style.ACTION and each not in reached
                ]
            if writer in reached:
                return True
    return False
