"""Text."""

import re
from typing import Any

from tangency.behaviour.declaration import value
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import MAX_TEXT, as_text
from tangency.scene.errors import SceneError

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@value("Text", "text")
def format_text(it: Instance, template: str = "{a}", a: Any = None, b: Any = None) -> str:
    """The template, with `{a}`, `{b}` and any variable's `{name}` filled in.

    Numbers show up to four decimals. Other braces are left as they are.
    """
    stores = ({"a": a, "b": b}, it.variables, it.shared)

    def filled(match: re.Match[str]) -> str:
        found = next((store for store in stores if match[1] in store), None)
        return match[0] if found is None else as_text(found[match[1]])

    return _limited(_PLACEHOLDER.sub(filled, template))


@value("Text", "text")
def join_text(a: str, b: str) -> str:
    """One text straight after another. Any value wired to a text input becomes text."""
    return _limited(a + b)


@value("Text")
def text_contains(text: str, part: str) -> bool:
    """Whether `part` is somewhere in the text."""
    return part in text


def _limited(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise SceneError(f"the text is over the limit of {MAX_TEXT:,} characters")
    return text
