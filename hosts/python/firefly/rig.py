"""A list of lights, which prints, saves and loads."""

import functools
import html
import json
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import FireflyError
from .arrays import floats, to_shown
from .session import Doubles, Session, read_text, triple
from .things import Camera, Light, Vector

COLUMNS = ("role", "type", "intensity", "color", "azimuth", "elevation", "size", "")
AHEAD = Camera((0, 0, 4), (0, 0, 0))


def row_of(light: dict[str, Any]) -> tuple[str, ...]:
    role = light.get("role", "extra")
    kind: Any = light.get("shape") or light.get("type", "ambient" if role == "ambient" else "directional")
    colors = light["colors"]["values"] if "colors" in light else [light.get("color", (1, 1, 1))]
    color = np.mean(colors, 0)
    shown = "#{:02x}{:02x}{:02x}".format(*(255 * to_shown(color / (color.max() or 1))).round().astype(int))
    cells = role, kind, f"{light.get('intensity', 1) * color.max():.3f}", shown
    if kind == "ambient":
        return (*cells, "", "", "", "a panorama" * ("panorama" in light))
    x, y, z = light["path"]["values"][0] if "path" in light else light["position"]
    frame = light.get("frame", "camera")
    remarks = ["moves"] * ("path" in light) + ["no shadows"] * (not light.get("shadows", True))
    remarks += [f"at {x:.6g}, {y:.6g}, {z:.6g} in the {frame}'s frame"] * (frame != "camera")
    angles = (math.atan2(x, z), math.atan2(y, math.hypot(x, z)))
    shown_angles = [f"{round(math.degrees(angle))}°" * (frame == "camera") for angle in angles]
    return (*cells, *shown_angles, f"{light.get('size_degrees', 0):.0f}°", ", ".join(remarks))


class Rig:
    """It is free of scale, so it fits other models. A phase runs from 0 to 1 over one loop."""

    def __init__(self, session: Session, camera: Camera = AHEAD) -> None:
        self.session, self._camera = session, camera

    @classmethod
    def from_text(cls, text: str, camera: Camera = AHEAD, center: Vector = (0, 0, 0), radius: float = 1) -> "Rig":
        """From the text of a rig file. Its `lights` stand round this subject, as seen by this camera."""
        session = Session(threads=1)
        if not re.search(r'"frame"\s*:\s*"world"', text):  # whose places are taken as they are
            session.origin = triple(center)
        subject = floats([*(triple(center) - session.origin), radius])
        session.call("place_rig", session.camera_numbers(camera), text, subject)
        rig = cls(session, camera)
        rig.text = text
        return rig

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Rig":
        """Its `lights` are in the camera's frame: round a subject of radius 1 at the origin, seen from +Z."""
        try:
            return cls.from_text(read_text(path))
        except FireflyError as error:
            raise FireflyError(f"{os.fspath(path)}: {error}") from None

    @functools.cached_property
    def text(self) -> str:
        """That of its rig file."""
        indented = json.dumps(json.loads(self.session.rig_text()), indent=2)
        return re.sub(r"\[[^][{}]*\]", lambda numbers: json.dumps(json.loads(numbers[0])), indented) + "\n"

    def save(self, path: str | os.PathLike[str]) -> Path:
        Path(path).write_text(self.text, "utf-8")
        return Path(path)

    @functools.cached_property
    def _members(self) -> Any:
        return json.loads(self.session.rig_text())

    @property
    def moves(self) -> bool:
        return any("path" in light or "colors" in light for light in self._members["lights"])

    @property
    def duration(self) -> float:
        """The seconds of one loop, or 0 if it is still."""
        return float(self._members["duration"]) if self.moves else 0

    def lights(self, phase: float = 0) -> list[Light]:
        self.session.call("seek", phase)
        return self.session.lights()

    def panorama(self) -> NDArray[np.float32] | None:
        """A stored rig's, with a mean luminance of 1: rows from the top, and +X in the middle."""
        return self.session.panorama()

    def tail(self, phase: float = 0, share: float = 0.2, count: int = 32, radii: float = 0) -> Doubles:
        """The key's places, back along this share of its path. `radii`, unless 0, brings them that near the subject."""
        self.session.call("seek", phase)
        return self.session.tail(share, count, radii)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rig) and self._members == other._members

    def __hash__(self) -> int:
        return hash(self.session.rig_text())

    def __reduce__(self) -> tuple[Any, ...]:
        return Rig.from_text, (self.text, self._camera, *self.session.subject())

    def _title(self) -> str:
        count, local = len(self._members["lights"]), " with local lights" * ("local" in self._members)
        loop = f", in a loop of {self.duration:g} s" * self.moves
        return f"Rig of {count} light{'s' * (count != 1)}{local}{loop}, for the tone curve {self._members['tone']}"

    def __repr__(self) -> str:
        rows = [COLUMNS, *map(row_of, self._members["lights"])]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        sides = "<<><>>><"
        lines = (
            "".join(f"  {cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True))
            for row in rows
        )
        return "\n".join([self._title(), *(line.rstrip() for line in lines)])

    def _repr_html_(self) -> str:
        rows = [("th", COLUMNS), *(("td", row_of(light)) for light in self._members["lights"])]
        lines = ("<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>" for tag, row in rows)
        return f"<table><caption>{self._title()}</caption>{''.join(lines)}</table>"
