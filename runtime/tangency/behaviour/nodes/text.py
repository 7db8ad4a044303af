"""Text."""

import re
from typing import Any

from tangency.behaviour.declaration import value
from tangency.behaviour.instance import Instance
from tangency.behaviour.kinds import MAX_TEXT, as_text
from tangency.scene.errors import SceneError

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
TEMPLATE_INPUTS = {
    "FormatText": ("template",),
    "ShowText": ("text",),
    "ShowMessage": ("title", "text"),
    "Log": ("text",),
}
"""By type of node, the inputs in which variables are filled in."""


def filled_in(it: Instance, template: str, **given: Any) -> str:
    """The text with each `{name}` that is given, or is a variable's, replaced by the value."""
    stores = (given, it.variables, it.shared)

    def filled(match: re.Match[str]) -> str:
        found = next((store for store in stores if match[1] in store), None)
        return match[0] if found is None else as_text(found[match[1]])

    text = PLACEHOLDER.sub(filled, template)
    return text if text == template else _limited(text)


@value("Text", "text")
def format_text(it: Instance, template: str = "{a}", a: Any = None, b: Any = None) -> str:
    """The template, with `{a}`, `{b}` and any variable's `{name}` filled in.

    Numbers show up to four decimals. Other braces are left as they are.
    """
    return _limited(filled_in(it, template, a=a, b=b))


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
