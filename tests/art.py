"""Small models with art, written by hand as another program would."""

import json

import numpy as np
from PIL import Image

from tests.runtime.formats.building import data_uri

RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)
SQUARE = np.array([(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)], "<f4")
"""It faces +Z. Its corners run anticlockwise from the bottom left."""
GLTF_UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "<f4")


def write_image(path, rows=((RED, GREEN), (BLUE, YELLOW)), texels=16):
    """`rows` go from the top, and each colour in them is a square `texels` wide."""
    Image.fromarray(np.array(rows, np.uint8).repeat(texels, 0).repeat(texels, 1)).save(path)


def textured(**fields):
    return {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, **fields}


def colored(*color, **fields):
    return {"pbrMetallicRoughness": {"baseColorFactor": color}, **fields}


def add_accessor(document, values):
    """Returns its index."""
    values = np.asarray(values, "<f4")
    views, accessors = document["bufferViews"], document["accessors"]
    views.append({"buffer": len(document["buffers"]), "byteLength": values.nbytes})
    document["buffers"].append({"byteLength": values.nbytes, "uri": data_uri(values.tobytes())})
    kind = {"componentType": 5126, "count": len(values), "type": f"VEC{values.shape[1]}"}
    accessors.append({"bufferView": len(views) - 1, **kind})
    return len(accessors) - 1


def squares_gltf(*materials, image="paint.png", sampler=None, depths=None, **attributes):
    """One mesh, with a square for each material, at z = 0 unless `depths` says."""
    document = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}
    primitives = []
    for number, depth in enumerate(depths or [0] * len(materials)):
        arrays = {"POSITION": SQUARE + (0, 0, depth), "TEXCOORD_0": GLTF_UVS, **attributes}
        indices = {name: add_accessor(document, each) for name, each in arrays.items()}
        primitives.append({"attributes": indices, "mode": 6, "material": number})
    return document | {
        "meshes": [{"primitives": primitives}],
        "nodes": [{"mesh": 0}],
        "materials": list(materials),
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler or {}],
        "images": [{"uri": image}],
    }


def write_gltf(path, *materials, **options):
    path.write_text(json.dumps(squares_gltf(*materials, **options)))
    return path.name


def write_obj(path, material="map_Kd paint.png"):
    """The same square. Its UVs start at the bottom left, as OBJ's do."""
    path.with_suffix(".mtl").write_text(f"newmtl paint\n{material}\n")
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in SQUARE)
    uvs = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    path.write_text(f"mtllib {path.stem}.mtl\n{points}{uvs}usemtl paint\nf 1/1 2/2 3/3 4/4\n")
    return path.name
