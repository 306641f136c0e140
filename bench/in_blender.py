"""Runs inside Blender. Replaces a file's model and choices with the milliseconds that the add-on takes for each."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy


def milliseconds(choices: dict[str, Any]) -> float:
    start = time.perf_counter()
    bpy.ops.firefly.light(**choices)
    return 1e3 * (time.perf_counter() - start)


order = Path(sys.argv[-1])
model, all_choices = json.loads(order.read_text())
bpy.ops.preferences.addon_install(filepath=str(Path(__file__).parents[1] / "build/packages/firefly_blender.zip"))
bpy.ops.preferences.addon_enable(module="firefly_blender")
for item in list(bpy.data.objects):
    bpy.data.objects.remove(item)
bpy.ops.import_scene.gltf(filepath=model, import_shading="SMOOTH")
bpy.context.scene.camera = next(item for item in bpy.data.objects if item.type == "CAMERA")
for item in [item for item in bpy.data.objects if item.type == "LIGHT"]:
    bpy.data.objects.remove(item)
order.write_text(json.dumps([choices and milliseconds(choices) for choices in all_choices]))
