"""The example of fixtures in a room, checked in Cycles."""

import ctypes.util
import json
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from common import data_folder, firefly, print_heading, print_row

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parent / "examples" / "apartment.json"
TARGETS = (  # surface, quantity, and the example's setting for it
    ("table", "mean", "bright"),
    ("table", "least", "darkest"),
    ("table", "greatest", "brightest"),
    ("walls", "mean", "dim"),
    ("walls", "greatest", "glare"),
)
MESHOPT = "EXT_meshopt_compression"
DECODERS = {"ATTRIBUTES": "VertexBuffer", "TRIANGLES": "IndexBuffer", "OCTAHEDRAL": "Oct", "EXPONENTIAL": "Exp"}
STATISTICS: dict[str, Any] = {"mean": np.mean, "least": np.min, "greatest": np.max}


def decompress(export: Path) -> Path:
    """The export keeps the model's meshopt compression, which Debian's Blender cannot read."""
    library, data = ctypes.CDLL(ctypes.util.find_library("meshoptimizer")), export.read_bytes()
    length = struct.unpack("<I", data[12:16])[0]
    root, packed, plain = json.loads(data[20 : 20 + length]), data[28 + length :], b""
    for view in root["bufferViews"]:
        coded = view.pop("extensions", {}).get(MESHOPT)
        part = packed[(coded or view).get("byteOffset", 0) :][: (coded or view)["byteLength"]]
        if coded:
            out = ctypes.create_string_buffer(view["byteLength"])
            sizes = ctypes.c_size_t(coded["count"]), ctypes.c_size_t(coded["byteStride"])
            decode = getattr(library, "meshopt_decode" + DECODERS[coded["mode"]])
            assert decode(out, *sizes, part, ctypes.c_size_t(len(part))) == 0
            if coded.get("filter", "NONE") != "NONE":
                getattr(library, "meshopt_decodeFilter" + DECODERS[coded["filter"]])(out, *sizes)
            part = out.raw
        view.update(buffer=0, byteOffset=len(plain))
        plain += part + bytes(-len(part) % 4)
    for key in ("extensionsUsed", "extensionsRequired"):
        root[key] = [name for name in root.get(key, []) if name != MESHOPT]
    root["buffers"] = [{"uri": "plain.bin", "byteLength": len(plain)}]
    export.with_name("plain.bin").write_bytes(plain)
    export.with_name("plain.gltf").write_text(json.dumps(root))
    return export.with_name("plain.gltf")


def run(folder: Path) -> None:
    goal, export, order = json.loads(EXAMPLE.read_text()), folder / "apartment.glb", folder / "order.json"
    model = data_folder() / "objects/apartment_meshopt.glb"
    report = firefly("light", model, "--goal", EXAMPLE, "--for", "blender", "--threads", 2, "-o", export)
    order.write_text(json.dumps([str(decompress(export)), goal["room"]["surfaces"]]))
    script = ("--python-exit-code", "1", "--python", HERE / "fixtures_in_blender.py", "--", order)
    subprocess.run(["blender", "--background", "--factory-startup", *script], check=True, capture_output=True)
    cycles = json.loads(order.read_text())
    ours = {surface["name"]: surface for surface in report["photometry"]["surfaces"]}
    print_heading("Fixtures in the apartment", "Lux", "Target", "Firefly", "Cycles", "Cycles, as imported")
    for surface, quantity, setting in TARGETS:
        target = goal["settings"][setting]
        values = [
            ours[surface][quantity + "_lux"],
            *(STATISTICS[quantity](cycles[way][surface]) for way in ("gltf", "imported")),
        ]
        print_row(f"{surface}, {quantity}", target, *(f"{value:.1f} ({value / target - 1:+.1%})" for value in values))
    print(f"\n{report['photometry']['watts']:.1f} W, solved in {report['milliseconds']['solve']:.0f} ms")
