"""Lists and places, as findings word them."""

from collections.abc import Iterable

from tangency.kernel.vectors import Vec

_MOST_NAMED = 3


def listed(labels: Iterable[str]) -> str:
    every = list(labels)
    names = list(dict.fromkeys(every))[:_MOST_NAMED]
    if len(every) > len(names):
        names.append(f"{len(every) - len(names):,} more")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def place_in_words(point: Vec) -> str:
    return f"({', '.join(f'{round(each, 1) + 0.0:g}' for each in point)})"
