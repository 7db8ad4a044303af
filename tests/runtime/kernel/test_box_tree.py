import numpy as np
import pytest

from tangency.kernel.box_tree import BoxTree
from tests.runtime.kernel.oracle import vector


def random_box(random):
    low = random.integers(-10, 10, 3).astype(float)
    return np.concatenate([low, low + random.integers(0, 5, 3)])


@pytest.mark.parametrize("built", [0, 1, 2, 200])
def test_it_finds_what_a_full_search_finds(built):
    random, tree = np.random.default_rng(built), BoxTree()
    boxes = {item: random_box(random) for item in range(built)}
    tree.build(np.array(list(boxes.values())), np.arange(built))
    leaves = {item: item for item in boxes}
    for item in range(built, built + 400):
        if boxes and random.random() < 0.4:
            gone = int(random.choice(list(boxes)))
            tree.remove(leaves.pop(gone))
            del boxes[gone]
        else:
            box = boxes[item] = random_box(random)
            leaves[item] = tree.insert((vector(box[:3]), vector(box[3:])), item)
        low, high = np.split(random_box(random), 2)
        expected = [k for k, b in boxes.items() if (b[:3] <= high).all() and (low <= b[3:]).all()]
        assert sorted(tree.overlapping((vector(low), vector(high)))) == expected

        motion, half = random.uniform(-9, 9, 3), (high - low) / 2
        times = {
            k: np.sort((b.reshape(2, 3) + [-half, half] - low) / motion, 0)
            for k, b in boxes.items()
        }
        expected = [k for k, t in times.items() if max(*t[0], 0) <= min(*t[1], 1)]
        assert sorted(tree.crossed(vector(low), vector(motion), vector(half))) == expected


def test_many_boxes_in_one_place():
    tree = BoxTree()
    tree.build(np.tile([0.0, 0, 0, 1, 1, 1], (5000, 1)), np.arange(5000))
    assert len(tree.overlapping(((1.0, 1.0, 1.0), (2.0, 2.0, 2.0)))) == 5000
