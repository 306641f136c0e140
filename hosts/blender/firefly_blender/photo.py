"""Photos through Blender's own reader, which ignores the way the camera was held."""

import re
from typing import Any

import bpy
import numpy as np

from .firefly import FireflyError
from .materials import pixels_of

# EXIF's entry for the orientation, in either byte order: its tag, that it is one short, and the value.
ORIENTATION = re.compile(rb"\x01\x12\0\x03\0\0\0\x01\0([\x01-\x08])|\x12\x01\x03\0\x01\0\0\0([\x01-\x08])\0")


def upright(pixels: Any, path: str) -> Any:
    with open(path, "rb") as file:
        head = file.read(1 << 17)
    found = ORIENTATION.search(head) if head.startswith(b"\xff\xd8") else None
    number = (found[1] or found[2])[0] if found else 1
    pixels = pixels.swapaxes(0, 1) if number > 4 else pixels
    return pixels[:: -1 if number in (3, 4, 7, 8) else 1, :: -1 if number in (2, 3, 6, 7) else 1]


def read(name: str) -> Any:
    path = bpy.path.abspath(name)
    image = bpy.data.images.load(path)
    try:
        if not min(image.size):
            raise FireflyError(f"{path} is not a picture that Blender can read")
        return np.clip(upright(pixels_of(image, 1024), path), 0, 1)
    finally:
        bpy.data.images.remove(image)
