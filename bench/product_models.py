"""The products that the goal `product` is measured on: some as they come, and some made from plain meshes."""

import json
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from common import data_folder, firefly


def finish(color: tuple[float, ...], metallic: float, roughness: float, **extensions: Any) -> dict[str, Any]:
    factors = {"baseColorFactor": [*color, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
    named = {f"KHR_materials_{name}": value for name, value in extensions.items()}
    return {"pbrMetallicRoughness": factors, "extensions": named, "doubleSided": "volume" not in extensions}


FINISHES = {
    "black-gloss": finish((0.01, 0.01, 0.01), 0, 0.08),
    "white-glaze": finish((0.87, 0.87, 0.85), 0, 0.08),
    "chrome": finish((0.85, 0.85, 0.87), 1, 0.05),
    "red-paint": finish(
        (0.45, 0.015, 0.02), 0, 0.5, clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.03}
    ),
    "glass": finish((1, 1, 1), 0, 0, transmission={"transmissionFactor": 1}, volume={"thicknessFactor": 0.1}),
}

# Radius and height, from the axis at the bottom round to the axis again.
PROFILES = {
    "vase": "0,0 .2,0 .24,.02 .36,.25 .43,.55 .36,.85 .16,1.05 .13,1.25 .2,1.42 .18,1.43 .1,1.25 .1,1 0,1",
    "goblet": "0,0 .3,0 .32,.015 .3,.03 .05,.06 .03,.15 .03,.5 .08,.58 .34,.72 .4,.98 .31,1.4 .3,1.41 .29,1.4 "
    ".375,.98 .32,.75 .08,.63 0,.63",
}
TEA_SET = (
    "cup_small_01",
    "cup_small_02",
    "saucer_circular_03",
    "saucer_circular_04",
    "sugar_cup_01",
    "sugar_cup_01_lid",
)
OPTIONS = {"teaset": [word for part in TEA_SET for word in ("--hide", f"tea_set_01_{part}")]}

TUNED = (
    ("products/chess.glb", ""),
    ("products/engine.glb", ""),
    ("products/faucets.glb", ""),
    ("products/watch.glb", ""),
    ("objects/teaset/teaset.gltf", "black-gloss"),
    ("vase", "white-glaze"),
    ("objects/bunny.obj", "chrome"),
    ("goblet", "glass"),
)
UNTUNED = (
    ("products/porsche.glb", ""),
    ("products/sunglasses.glb", ""),
    ("products/candleholder.glb", ""),
    ("objects/waterbottle.glb", ""),
    ("up/horse.ply", "black-gloss"),
    ("objects/igea.ply", "white-glaze"),
    ("objects/cadpart.stl", "chrome"),
    ("up/airliner.obj", "red-paint"),
)


def read_glb(path: Path) -> tuple[Any, bytes]:
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20:end]), data[end + 8 :]


def write_glb(path: Path, document: Any, buffer: bytes) -> None:
    document["buffers"] = [{"byteLength": len(buffer)}]
    text = json.dumps(document).encode()
    text, buffer = text + b" " * (-len(text) % 4), buffer + b"\0" * (-len(buffer) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_lathe(path: Path, profile: str, sides: int = 96) -> None:
    points = np.array([pair.split(",") for pair in profile.split()], float)
    for _ in range(3):  # Chaikin's corner cutting
        cut = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.vstack([points[0], cut.reshape(-1, 2), points[-1]])
    turns = np.arange(sides) * 2 * np.pi / sides
    lines = [f"v {r * np.sin(turn)} {y} {r * np.cos(turn)}" for r, y in points for turn in turns]
    for first in range(1, len(lines) - sides, sides):
        for side in range(sides):
            a, b = first + side, first + (side + 1) % sides
            lines.append(f"f {a} {b} {b + sides} {a + sides}")
    path.write_text("\n".join(lines))


def make(name: str, material: str, folder: Path) -> Path:
    if not material:
        return data_folder() / name
    stem = Path(name).stem
    source, made = (
        folder / f"{name}.obj" if name in PROFILES else data_folder() / name,
        folder / f"{stem}-{material}.glb",
    )
    if name in PROFILES:
        write_lathe(source, PROFILES[name])
    upright = ("--up", "+Y") if name in PROFILES else ()
    firefly("light", source, "--clay", *upright, *OPTIONS.get(stem, ()), "--iterations", 0, "-o", made)
    document, buffer = read_glb(made)
    document["materials"] = [FINISHES[material]]
    document["extensionsUsed"] = list(FINISHES[material]["extensions"]) or ["KHR_materials_ior"]
    for key in ("extensions", "cameras"):
        document.pop(key, None)
    for node in document["nodes"]:
        node.pop("extensions", None), node.pop("camera", None)
    for primitive in (primitive for mesh in document["meshes"] for primitive in mesh["primitives"]):
        primitive["material"] = 0
        primitive["attributes"].pop("COLOR_0", None)
    write_glb(made, document, buffer)
    return made


def decode_draco(data: bytes, folder: Path) -> dict[str, Any]:
    """Each corner's attributes, through Debian's draco_decoder."""
    (folder / "mesh.drc").write_bytes(data)
    subprocess.run(["draco_decoder", "-i", "mesh.drc", "-o", "mesh.obj"], cwd=folder, check=True, capture_output=True)
    rows: dict[str, list[list[str]]] = {"v": [], "vt": [], "vn": [], "f": []}
    for kind, *words in (line.split() for line in (folder / "mesh.obj").read_text().splitlines() if line):
        rows.get(kind, []).append(words)
    corners = np.array([[int(n or 1) for n in (word + "//").split("/")[:3]] for face in rows["f"] for word in face])
    names = (("POSITION", "v"), ("TEXCOORD_0", "vt"), ("NORMAL", "vn"))
    return {name: np.array(rows[kind], "f4")[corners[:, k] - 1] for k, (name, kind) in enumerate(names) if rows[kind]}


def without_draco(model: Path, folder: Path) -> Path:
    """Debian's Blender cannot read Draco."""
    document, buffer = read_glb(model)
    extension = "KHR_draco_mesh_compression"
    if extension not in document.get("extensionsUsed", ()):
        return model
    views, accessors = document["bufferViews"], document["accessors"]
    for primitive in (primitive for mesh in document["meshes"] for primitive in mesh["primitives"]):
        view = views[primitive.pop("extensions")[extension]["bufferView"]]
        primitive["attributes"] = {}
        del primitive["indices"]
        for name, values in decode_draco(buffer[view.get("byteOffset", 0) :][: view["byteLength"]], folder).items():
            buffer += b"\0" * (-len(buffer) % 4)
            primitive["attributes"][name] = len(accessors)
            kind = f"VEC{values.shape[1]}"
            accessors.append({"bufferView": len(views), "componentType": 5126, "count": len(values), "type": kind})
            views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": values.nbytes})
            buffer += values.tobytes()
    for key in ("extensionsUsed", "extensionsRequired"):
        document[key] = [name for name in document.get(key, ()) if name != extension]
    write_glb(plain := folder / f"plain-{model.name}", document, buffer)
    return plain
