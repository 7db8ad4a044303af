"""Seeded scenes that draw on every declared field."""

from contextlib import suppress

from msgspec import inspect

from tangency import Scene, SceneError, Settings, Slot
from tangency.scene.conform import bare
from tangency.scene.fields import REQUIRED, fields_of

WORDS = ["a", "b", "c.d", "é ü", "名前", 'say "hi"', "a\\b", "// no", "x,]", "🎲", "slots", "1\n2"]

NEVER_SAVED = ("expanded", "from_prefabs")


def random_value(declared, rng):
    match bare(declared):
        case inspect.BoolType():
            return rng.random() < 0.5
        case inspect.IntType():
            return rng.randrange(4)
        case inspect.FloatType(ge=least, gt=above, le=most):
            low, high = max(above + 0.01 if least is None else least, -9.0), min(most, 9.0)
            return float(rng.choice([low, high, rng.uniform(low, high)]))
        case inspect.StrType():
            return rng.choice(WORDS)
        case inspect.NoneType():
            return None
        case inspect.EnumType(cls=choices):
            return rng.choice(list(choices))
        case inspect.StructType(cls=record):
            return random_record(record, rng)
        case inspect.UnionType(types=options):
            return random_value(rng.choice(options), rng)
        case container:
            return random_container(container, rng)


def random_container(declared, rng):
    match declared:
        case inspect.TupleType(item_types=items):
            return tuple(random_value(item, rng) for item in items)
        case inspect.VarTupleType(item_type=item, min_length=least, max_length=most):
            count = rng.randint(least or 0, most or 4)
            return tuple(random_value(item, rng) for _ in range(count))
        case inspect.DictType(value_type=item):
            names = rng.sample(WORDS, rng.randrange(3))
            return {name: random_value(item, rng) for name in names}


def random_record(record, rng, **given):
    fields = (each for each in fields_of(record).values() if each.name not in NEVER_SAVED)
    chosen = (each for each in fields if each.default is REQUIRED or rng.random() < 0.5)
    return record(**{each.name: random_value(each.type, rng) for each in chosen} | given)


def random_scene(rng, folder, count=8):
    """Records that break a rule of the scene are drawn again."""
    scene = Scene(folder=folder)
    while scene.settings == Settings():
        with suppress(SceneError):
            scene.set_settings(random_record(Settings, rng))
    while len(scene.slots) < count:
        parent = rng.choice([None, *scene.slots])
        slot = random_record(Slot, rng, id=f"s{len(scene.slots)}", parent=parent)
        with suppress(SceneError):
            scene.insert([slot], [rng.randint(0, len(scene.slots))])
    return scene
