"""Seeded damage to documents, for tests that a reader succeeds or gives a clear error."""

import copy

ODD_VALUES = [
    *(None, True, False, 0, 1, 2, -1, 0.5, 1e-40, 99999, 1e12, 1e300, 10**400),
    *(float("nan"), float("inf"), "", "x", "a\0b", "\ud800", "../x", "名前"),
    *([], {}, [0], [[]], [0, 0, 0], [0, 0, 0, 0], ["a", "b", "c"], {"kind": "Box"}, {"a": None}),
]


def entries(value):
    """Every container in a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from entries(value[key])


def mutated(document, rng):
    """A copy with one value removed, replaced by an odd one, or replaced by another of its own."""
    changed = copy.deepcopy(document)
    everywhere = list(entries(changed))
    holder, key = rng.choice(everywhere)
    donor, donor_key = rng.choice(everywhere)
    roll = rng.random()
    if roll < 0.15:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(donor[donor_key] if roll < 0.35 else rng.choice(ODD_VALUES))
    return changed


def damaged(data, rng):
    """Bytes with a few changed, added or taken out, or cut short."""
    changed = bytearray(data)
    at = rng.randrange(len(changed))
    junk = rng.choice([b"", b"9", b"-1", b"e99", b"\xff\xff", rng.randbytes(1)])
    changed[at : at + rng.choice([0, 1, len(junk), len(changed)])] = junk
    return bytes(changed)
