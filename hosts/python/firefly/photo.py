"""Photos, as arrays or files."""

import io
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import FireflyError

Photo = ArrayLike | os.PathLike[str]
SIDE = 1024


def read(path: Any) -> Any:
    from PIL import Image, ImageCms, ImageOps

    with Image.open(path) as stored:
        stored.draft(stored.mode, (SIDE, SIDE))
        picture = ImageOps.exif_transpose(stored)
        if picture.mode.startswith("I"):
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        picture.thumbnail((SIDE, SIDE))
        shown = picture.convert("RGBA")
        if stored.info.get("icc_profile"):
            plain = picture.convert({"LA": "L", "RGBA": "RGB", "P": "RGB"}.get(picture.mode, picture.mode))
            profile = io.BytesIO(stored.info["icc_profile"])
            converted = ImageCms.profileToProfile(plain, profile, ImageCms.createProfile("sRGB"), outputMode="RGB")
            converted.putalpha(shown.getchannel("A"))
            return converted
        return shown


def pixels_of(photo: Photo) -> NDArray[np.uint8]:
    """Height x width x channels. Floats run from 0 to 1, as displayed."""
    given: Any = read(photo) if isinstance(photo, str | os.PathLike) else photo
    is_coded = getattr(given, "mode", None) in ("P", "PA", "CMYK", "YCbCr")  # a Pillow image whose values are not RGB
    values = np.atleast_3d(np.asarray(given.convert("RGBA") if is_coded else given))
    if values.ndim != 3 or (values.dtype.kind == "f" and values.max(initial=0) > 1.001):
        raise FireflyError("a photo is height x width x channels, of 8 or 16 bits or of floats from 0 to 1")
    scale = 255 if values.dtype.kind in "fb" else 1 / 257 if values.dtype == np.uint16 else 1
    return np.ascontiguousarray(values if values.dtype == np.uint8 else (values * scale).clip(0, 255).round(), np.uint8)
