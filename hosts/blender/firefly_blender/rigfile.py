"""Rig files, as docs/formats.md defines them."""

import json
import math
from pathlib import Path
from typing import Any

from .firefly import FireflyError, names
from .firefly.session import Session, floats, triple

VERSION = 3


def keys_of(track: Any) -> Any:
    values = track.get("values", [])
    times = track.get("times", [math.nan] * len(values))
    return floats([[*triple(value), time] for value, time in zip(values, times, strict=True)])


def add_light(session: Session, light: Any) -> bool:
    """Returns whether it changes over the loop."""
    role = light.get("role", "extra")
    kind = light.get("type", "area" if "shape" in light else "ambient" if role == "ambient" else "directional")
    choices = {"role": role, "type": kind, "frame": light.get("frame", "camera"), "area": light.get("shape", "box")}
    for what, name in choices.items():
        if name not in names(what):
            raise FireflyError(f"unknown {what} {name!r}")
    numbers = [
        *(names(what).index(name) for what, name in choices.items()),
        *triple(light.get("position", (0, 0, 0))),
        *triple(light.get("color", (1, 1, 1))),
        *(
            light.get(key, usual)
            for key, usual in (("intensity", 1), ("size_degrees", 0), ("shadows", 1), ("reach", 0))
        ),
        *triple(light.get("target", (0, 0, 0))),
        *(light.get(key, usual) for key, usual in (("inner_degrees", 0), ("outer_degrees", 45), ("roll_degrees", 0))),
    ]
    path, colors = keys_of(light.get("path", {})), keys_of(light.get("colors", {}))
    session.call("add_rig_light", floats(numbers), path, len(path), colors, len(colors))
    return len(path) + len(colors) > 0


def fit(path: str, session: Session, camera: Any) -> float:
    """Returns the seconds of its loop, or 0 if it is still."""
    try:
        rig = json.loads(Path(path).read_bytes())
        if rig.get("format") != "firefly-rig":
            raise FireflyError("this is not a rig file")
        if rig["version"] > VERSION:
            raise FireflyError("this rig is from a newer Firefly")
        changes = [add_light(session, light) for light in rig["lights"]]
        session.call("fit", camera, str(rig.get("tone", "figure")))
        return float(rig.get("duration", 6)) * any(changes)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FireflyError(f"{path}: {error}") from None
