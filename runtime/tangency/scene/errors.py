"""The one error that bad input raises."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

# Fuzzy matching is slow, and an error in a huge scene must still come at once.
_MAX_CHOICES_COMPARED = 5000
_MAX_LETTERS_COMPARED = 100


class SceneError(ValueError):
    """Bad input. It names the cause, and the file and the place where they are known."""

    def __init__(self, cause: str, place: str = "", file: str = "") -> None:
        super().__init__(cause, place, file)
        self.cause = cause
        self.place = place
        self.file = file

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.place, self.cause) if part)

    def in_file(self, file: object) -> "SceneError":
        return SceneError(self.cause, self.place, self.file or str(file))

    def under(self, place: str) -> "SceneError":
        """The same error, with `place` put before its own."""
        joined = f"{place}, {self.place}" if self.place else place
        return type(self)(self.cause, joined, self.file)


class UnknownIdError(SceneError, KeyError):
    """A slot or collider was asked for by an id that nothing has."""


def as_scene_error(error: SceneError | MemoryError) -> SceneError:
    """Gives a MemoryError a message, since it seldom has one."""
    if isinstance(error, SceneError):
        return error
    return SceneError("there is not enough memory: close other programs, or use a smaller scene")


def describe_error(error: BaseException) -> str:
    """A SceneError speaks for itself. Any other is named by its type."""
    return str(error) if isinstance(error, SceneError) else f"{type(error).__name__}: {error}"


def closest_match(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice of which `word` looks like a misspelling. `cutoff` is a similarity from 0 to 1."""
    by_folded = {choice.casefold(): choice for choice in choices}
    candidates = list(by_folded)[:_MAX_CHOICES_COMPARED]
    close = get_close_matches(word.casefold()[:_MAX_LETTERS_COMPARED], candidates, 1, cutoff)
    return by_folded[close[0]] if close else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error when `word` looks like a misspelt choice."""
    match = closest_match(word, choices)
    return "" if match is None else f'. Did you mean "{match}"?'


def suggestion_or_choices(word: str, choices: Collection[str]) -> str:
    """As `suggestion`, but with no close match it lists the choices."""
    return suggestion(word, choices) or f". It has: {', '.join(choices) or 'none'}"


def unknown(what: str, name: object, choices: Iterable[str]) -> UnknownIdError:
    return UnknownIdError(f'there is no {what} "{name}"{suggestion(str(name), choices)}')
