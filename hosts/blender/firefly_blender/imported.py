"""Finishes the lamps of a glTF that Firefly wrote. Blender's importer finds this class by its name."""

import math
from typing import Any

from .scene import MARK, OWN_NAME

SIZE = "size_degrees"  # in a light's extras, since glTF has no softness


class glTF2ImportUserExtension:  # noqa: N801
    def gather_import_scene_after_nodes_hook(self, gltf_scene: Any, scene: Any, gltf: Any) -> None:
        for lamp in scene.objects:
            if lamp.type == "LIGHT" and MARK in lamp.data and OWN_NAME not in lamp:
                lamp[MARK], lamp[OWN_NAME] = lamp.name, lamp.name  # so that lighting again replaces it
                if lamp.data.type == "SUN" and SIZE in lamp.data:
                    lamp.data.angle = 2 * math.radians(lamp.data[SIZE])
