"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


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
        """The same error, seen from the thing that holds the faulty one."""
        joined = f"{place}, {self.place}" if self.place else place
        return type(self)(self.cause, joined, self.file)


class UnknownIdError(SceneError, KeyError):
    """A slot or collider was asked for by an id that nothing has."""


def as_scene_error(error: SceneError | MemoryError) -> SceneError:
    """A MemoryError seldom has a message of its own."""
    if isinstance(error, SceneError):
        return error
    return SceneError("there is not enough memory: close other programs, or use a smaller scene")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error when `word` looks like a misspelt choice."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold()[:100], list(by_folded)[:5000], n=1)
    return f'. Did you mean "{by_folded[close[0]]}"?' if close else ""


def unknown(what: str, name: object, choices: Iterable[str]) -> UnknownIdError:
    return UnknownIdError(f'there is no {what} "{name}"{suggestion(str(name), choices)}')
