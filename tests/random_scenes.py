"""Seeded scenes that draw on every declared field."""

from contextlib import suppress

from msgspec import inspect

from tangency.scene.conform import bare
from tangency.scene.errors import SceneError
from tangency.scene.fields import REQUIRED, fields_of
from tangency.scene.scene import Scene
from tangency.scene.settings import Settings
from tangency.scene.slot import Slot

WORDS = ["a", "b", "c.d", "é ü", "名前", 'say "hi"', "a\\b", "// no", "x,]", "🎲", "slots", "1\n2"]


def random_value(declared, chance):
    match bare(declared):
        case inspect.BoolType():
            return chance.random() < 0.5
        case inspect.IntType():
            return chance.randrange(4)
        case inspect.FloatType(ge=least, gt=above, le=most):
            low, high = max(above + 0.01 if least is None else least, -9.0), min(most, 9.0)
            return float(chance.choice([low, high, chance.uniform(low, high)]))
        case inspect.StrType():
            return chance.choice(WORDS)
        case inspect.NoneType():
            return None
        case inspect.EnumType(cls=choices):
            return chance.choice(list(choices))
        case inspect.StructType(cls=record):
            return random_record(record, chance)
        case inspect.UnionType(types=options):
            return random_value(chance.choice(options), chance)
        case container:
            return random_container(container, chance)


def random_container(declared, chance):
    match declared:
        case inspect.TupleType(item_types=items):
            return tuple(random_value(item, chance) for item in items)
        case inspect.VarTupleType(item_type=item, min_length=least, max_length=most):
            count = chance.randint(least or 0, most or 4)
            return tuple(random_value(item, chance) for _ in range(count))
        case inspect.DictType(value_type=item):
            names = chance.sample(WORDS, chance.randrange(3))
            return {name: random_value(item, chance) for name in names}


def random_record(record, chance, **given):
    fields = fields_of(record).values()
    chosen = (each for each in fields if each.default is REQUIRED or chance.random() < 0.5)
    return record(**{each.name: random_value(each.type, chance) for each in chosen} | given)


def random_scene(chance, folder, count=8):
    """Records that break a rule of the scene are drawn again."""
    scene = Scene(folder=folder)
    while scene.settings == Settings():
        with suppress(SceneError):
            scene.set_settings(random_record(Settings, chance))
    while len(scene.slots) < count:
        parent = chance.choice([None, *scene.slots])
        slot = random_record(Slot, chance, id=f"s{len(scene.slots)}", parent=parent)
        with suppress(SceneError):
            scene.insert([slot], [chance.randint(0, len(scene.slots))])
    return scene
