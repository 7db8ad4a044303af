"""Escapes and phrases text for Qt, which would otherwise guess that some of it is markup."""

from collections.abc import Sequence
from html import escape


def tooltip(text: str) -> str:
    """A tooltip that shows exactly `text`."""
    return f'<p style="white-space:pre-wrap">{escape(text)}</p>' if text else ""


def menu_text(text: str) -> str:
    """`text` for a menu, button or tab, where a lone & would mark a shortcut."""
    return text.replace("&", "&&").replace("\t", " ").replace("\n", " ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def shortened(text: str, most: int) -> str:
    """The first `most` characters, with an ellipsis if there were more."""
    return text if len(text) <= most else f"{text[:most]}…"


def first_few(lines: Sequence[str], most: int) -> list[str]:
    """The first `most` lines, and then one that counts any others."""
    if len(lines) <= most:
        return list(lines)
    return [*lines[:most], f"and {len(lines) - most:,} more"]
