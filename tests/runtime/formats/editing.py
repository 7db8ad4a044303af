"""Changes an export as other programs do."""

import base64
import copy
import json

import numpy as np
from scipy.spatial.transform import Rotation

from tangency.formats.opening import read_any
from tangency.formats.saving import write_any
from tests.runtime.formats.building import KHR, OMI, data_uri, json_of


class Export:
    """`level` is a scene, or the path of a .gltf file that one was exported to."""

    def __init__(self, level, folder, dialect="khr"):
        self.path = folder / "a.gltf"
        if hasattr(level, "slots"):
            level.folder = folder
            self.report = write_any(level, self.path, dialect).lines()
            level = self.path
        self.json = json_of(level)
        self.family = OMI if dialect == "godot" else KHR

    def reimported(self):
        """The scene, and the lines of the report."""
        self.path.write_text(json.dumps(self.json))
        imported = read_any(self.path)
        return imported.scene, imported.notes.lines()

    def number(self, name):
        return next(i for i, node in enumerate(self.json["nodes"]) if node["name"] == name)

    def node(self, name):
        return self.json["nodes"][self.number(name)]

    def physics(self, name):
        return self.node(name)["extensions"][self.family]

    def listed(self, key):
        shapes = "OMI_physics_shape" if self.family == OMI else "KHR_implicit_shapes"
        return self.json["extensions"][shapes if key == "shapes" else self.family][key]

    def added(self, key, item):
        self.listed(key).append(item)
        return len(self.listed(key)) - 1

    def set_shape(self, name, given):
        (volume,) = (v for key, v in self.physics(name).items() if key != "motion")
        volume.get("geometry", volume)["shape"] = self.added("shapes", given)

    def siblings(self, name):
        lists = (
            self.json["scenes"][0]["nodes"],
            *(n.get("children", []) for n in self.json["nodes"]),
        )
        return next(each for each in lists if self.number(name) in each)

    def delete(self, name):
        self.siblings(name).remove(self.number(name))

    def duplicate(self, name, **fields):
        def copied(number):
            node = copy.deepcopy(self.json["nodes"][number])
            node["children"] = [copied(each) for each in node.get("children", ())]
            self.json["nodes"].append(node | {"name": node["name"] + ".001"})
            return len(self.json["nodes"]) - 1

        self.siblings(name).append(copied(self.number(name)))
        self.json["nodes"][-1] |= fields

    def by_blender(self, *, with_physics=False):
        """Blender keeps extras, and drops the physics unless its add-on is on."""
        self.json["asset"]["generator"] = "Khronos glTF Blender I/O v5.0.21"
        if not with_physics:
            del self.json["extensions"], self.json["extensionsUsed"]
            for node in self.json["nodes"]:
                node.pop("extensions", None)
        return self

    def edit_mesh(self, name, change):
        """Gives the node a mesh of its own, with `change` made to its (n, 3, 3) corners."""
        node = self.node(name)
        mesh = copy.deepcopy(self.json["meshes"][node["mesh"]])
        (primitive,) = mesh["primitives"]
        points = self.read(primitive["attributes"]["POSITION"])
        if "indices" in primitive:
            points = points[self.read(primitive.pop("indices"))]
        changed = np.reshape(change(points.reshape(-1, 3, 3).astype(float)), (-1, 3))
        primitive["attributes"] = {"POSITION": self.write(changed)}
        node["mesh"] = len(self.json["meshes"])
        self.json["meshes"].append(mesh | {"name": f"{name} edited"})

    def apply(self, name, *parts, shuffled=False):
        """Moves the "scale", "rotation" or "translation" into the node's mesh and its children."""
        node = self.node(name)
        before = matrix_of(node)
        for part in parts:
            node.pop(part, None)
        taken = np.linalg.inv(matrix_of(node)) @ before
        if "mesh" in node:
            order = slice(None, None, -1 if shuffled else 1)
            self.edit_mesh(name, lambda corners: corners[order] @ taken[:3, :3].T + taken[:3, 3])
        for child in (self.json["nodes"][each] for each in node.get("children", ())):
            matrix = taken @ matrix_of(child)
            scale = np.linalg.norm(matrix[:3, :3], axis=0)
            rotation = Rotation.from_matrix(matrix[:3, :3] / scale).as_quat()
            pose = {"translation": matrix[:3, 3], "rotation": rotation, "scale": scale}
            child |= {key: value.astype("<f4").tolist() for key, value in pose.items()}

    def apply_to_all(self, *parts, **options):
        waiting = list(self.json["scenes"][0]["nodes"])
        for number in waiting:
            self.apply(self.json["nodes"][number]["name"], *parts, **options)
            waiting += self.json["nodes"][number].get("children", ())

    def view(self, index):
        view = self.json["bufferViews"][index]
        data = base64.b64decode(self.json["buffers"][view["buffer"]]["uri"].partition(",")[2])
        return data[view.get("byteOffset", 0) :][: view["byteLength"]]

    def read(self, index):
        """An accessor's rows."""
        accessor = self.json["accessors"][index]
        dtype = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        values = np.frombuffer(self.view(accessor["bufferView"]), dtype)
        return values.reshape(accessor["count"], -1)

    def write(self, points):
        """The index of a new accessor."""
        data = np.asarray(points, "<f4").tobytes()
        buffers, views, accessors = (self.json[k] for k in ("buffers", "bufferViews", "accessors"))
        accessors.append(
            {"bufferView": len(views), "componentType": 5126, "count": len(points), "type": "VEC3"}
        )
        views.append({"buffer": len(buffers), "byteLength": len(data)})
        buffers.append({"byteLength": len(data), "uri": data_uri(data)})
        return len(accessors) - 1


def matrix_of(node):
    matrix = np.eye(4)
    turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
    matrix[:3, :3], matrix[:3, 3] = turn * node.get("scale", 1), node.get("translation", 0)
    return matrix
