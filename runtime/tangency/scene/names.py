"""Making a name unique."""

from collections.abc import Container


def unique_name(wanted: str, *taken: Container[str]) -> str:
    """`wanted`, or else that with the lowest number from 2 that makes it free."""
    name, count = wanted, 1
    while any(name in each for each in taken):
        count += 1
        name = f"{wanted}{count}"
    return name
