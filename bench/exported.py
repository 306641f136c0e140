"""The meshes of a GLB that Firefly made of a molecule."""

import json
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Part(NamedTuple):
    points: Any  # in the model file's coordinates
    colors: Any  # sRGB, from 0 to 255
    faces: Any


def read_parts(path: Path) -> dict[str, Part]:
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    root = json.loads(data[20 : 20 + size])

    def array(number: int, kind: str, width: int) -> Any:
        view = root["bufferViews"][root["accessors"][number]["bufferView"]]
        return np.frombuffer(data, kind, view["byteLength"] // 4, 28 + size + view["byteOffset"]).reshape(-1, width)

    parts = {}
    for node in (node for node in root["nodes"] if "mesh" in node):
        primitive = root["meshes"][node["mesh"]]["primitives"][0]
        linear = array(primitive["attributes"]["COLOR_0"], "<f4", 4)[:, :3]
        parts[node["name"]] = Part(
            array(primitive["attributes"]["POSITION"], "<f4", 3) + root["nodes"][0]["translation"],
            np.rint(255 * np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)),
            array(primitive["indices"], "<u4", 3),
        )
    return parts
