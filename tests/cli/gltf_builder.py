"""Writes small glTF files."""

import base64
import io
import json
import struct

import numpy as np
from PIL import Image
from support import SQUARE, SQUARE_TRIANGLES

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    def __init__(self):
        self.root = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.data = b""

    def add(self, kind, **item):
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def view(self, data, **more):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.data), byteLength=len(data), **more)
        self.data += data + bytes(-len(data) % 4)
        return index

    def accessor(self, values, kind="float32", **more):
        array = np.array(values).astype(kind).reshape(len(values), -1)
        item = {"bufferView": self.view(array.tobytes()), "componentType": COMPONENTS[kind], "count": len(array)}
        return self.add("accessors", **item | {"type": TYPES[array.shape[1]]} | more)

    def texture(self, pixels, kind="PNG", **more):
        data = io.BytesIO()
        Image.fromarray(np.array(pixels, np.uint8)).save(data, kind, lossless=True)
        source = {"source": self.add("images", bufferView=self.view(data.getvalue()))}
        return {
            "index": self.add(
                "textures", **({"extensions": {"EXT_texture_webp": source}} if kind == "WEBP" else source)
            )
        } | more

    def node(self, is_root=True, **item):
        index = self.add("nodes", **item)
        self.root["scenes"][0]["nodes"] += [index] * is_root
        return index

    def mesh(self, attributes, **primitive):
        return self.add("meshes", primitives=[{"attributes": attributes} | primitive])

    def card(self, material=None, attributes=None, **primitive):
        """A mesh from -1 to 1 that faces +Z."""
        if material is not None:
            primitive["material"] = self.add("materials", **material)
        own = {"POSITION": self.accessor(SQUARE), "TEXCOORD_0": self.accessor([[0, 1], [1, 1], [1, 0], [0, 0]])}
        return self.mesh(
            own | (attributes or {}), indices=self.accessor(SQUARE_TRIANGLES.ravel(), "uint8"), **primitive
        )

    def animate(self, node, path, times, values, name="move", **more):
        sampler = {"input": self.accessor(times), "output": self.accessor(values)} | more
        self.add(
            "animations",
            name=name,
            samplers=[sampler],
            channels=[{"sampler": 0, "target": {"node": node, "path": path}}],
        )

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps(self.root | {"buffers": [{"byteLength": len(self.data), "uri": uri}]})

    def binary(self):
        text = json.dumps(self.root | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def paint(color=(1, 1, 1, 1), **more):
    """A matte material."""
    return {"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0} | more}
