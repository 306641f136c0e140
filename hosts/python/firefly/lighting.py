"""A rig solved once, live light, and the stage.

A goal is a name from names("goal"), or a formula. `match` replaces it with the light of a photo. `host` chooses the
units and limits of the lights, as in the C header host.h, and `tone` the curve if it is not that host's usual one.
`background` is the linear colour behind the subject. If it is given, the outline is kept clear of it.
`pins` holds the "key", "fill" or "back" light at an azimuth and elevation, in degrees from the camera.
"""

import math
import os
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._layouts import ACTOR
from .arrays import floats, table
from .photo import Photo
from .rig import Rig
from .session import Doubles, Pins, Session, Settings, Shapes, describe, pack, triple
from .things import Actor, Camera, Light, Look, Vector


def analyze(photo: Photo, box: Vector | None = None) -> Look:
    """The light in a picture. Alpha marks its subject; so does a box of left, top, width and height from 0 to 1."""
    return Session().set_photo(photo, box)


def solve(
    shapes: Shapes,
    camera: Camera,
    goal: str = "reveal",
    *,
    moving: bool = False,
    match: Photo | None = None,
    settings: Settings = "",
    lamps: Iterable[Light] = (),
    host: str = "firefly",
    tone: str | None = None,
    background: Vector | None = None,
    pins: Pins | None = None,
    rig: Rig | str | os.PathLike[str] | None = None,
) -> Rig:
    """Given a rig, it does not search, but fits that one to the shapes, the camera and the host."""
    session = Session(host, tone)
    session.set_background(background)
    session.set_goal(goal, moving, match, settings)
    session.set_pins(pins or {})
    session.set_shapes(shapes)
    session.set_lamps(lamps)
    if rig is None:
        session.call("solve", session.camera_numbers(camera))
    else:
        text = (rig if isinstance(rig, Rig) else Rig.load(rig)).text
        session.call("fit", session.camera_numbers(camera), text, floats([0]))
    return Rig(session, camera)


class Director:
    """Lights that adapt from frame to frame."""

    def __init__(
        self,
        shapes: Shapes,
        goal: str = "reveal",
        *,
        moving: bool = False,
        match: Photo | None = None,
        settings: Settings = "",
        lamps: Iterable[Light] = (),
        host: str = "firefly",
        tone: str | None = None,
        background: Vector | None = None,
        pins: Pins | None = None,
    ) -> None:
        self._session = Session(host, tone)
        self._has_started = False
        self.set_background(background)
        self.set_goal(goal, moving=moving, match=match, settings=settings)
        self._session.set_pins(pins or {})
        self.set_shapes(shapes)
        self._session.set_lamps(lamps)

    def set_goal(
        self, goal: str = "reveal", *, moving: bool = False, match: Photo | None = None, settings: Settings = ""
    ) -> None:
        self._session.set_goal(goal, moving, match, settings)

    def pin(self, role: str, angles: Vector | None) -> None:
        """Holds a light at an azimuth and elevation while its strength adapts. None frees it."""
        self._session.set_pins({role: angles})

    def anchor(self, role: str, to: str | None) -> None:
        """Keeps a role's lights just as they are, fixed to the "camera" or the "world". None frees them."""
        self._session.call("anchor", role, to or "none")

    def set_background(self, color: Vector | None) -> None:
        self._session.set_background(color)

    def set_lamps(self, lamps: Iterable[Light]) -> None:
        self._session.set_lamps(lamps)

    def set_shapes(self, shapes: Shapes, is_new_subject: bool = True) -> None:
        self._session.set_shapes(shapes, is_new_subject)

    def update(
        self,
        seconds: float,
        camera: Camera,
        *,
        transform: ArrayLike | None = None,
        is_cut: bool = False,
        work_seconds: float = 0.008,
    ) -> list[Light]:
        """Searches for about `work_seconds`; at the start and at a cut, until it is done. The transform carries all that
        is not scenery."""
        session, matrix = self._session, None
        if transform is not None:
            matrix = table("transform", transform, 4, 4)[:3].astype(float)
            matrix[:, 3] += matrix[:, :3] @ session.origin - session.origin
        is_cut |= not self._has_started
        rows = None if matrix is None else floats(matrix)
        session.call(
            "update", seconds, session.camera_numbers(camera), rows, is_cut, math.inf if is_cut else work_seconds
        )
        self._has_started, self._camera = True, camera
        return session.lights()

    @property
    def subject(self) -> tuple[Vector, float]:
        """Its centre and radius, as of the last update."""
        return self._session.subject()

    @property
    def rig(self) -> Rig:
        """The whole loop of the lights of the last update."""
        self._session.call("capture", None, floats([0]))
        return Rig.from_text(self._session.rig_text(), self._camera, *self.subject)

    @property
    def is_settled(self) -> bool:
        return bool(self._session.ask("is_settled"))

    @property
    def search_error(self) -> str:
        """Why the last search failed, as when the camera looks away; or nothing. The lights stay as they were."""
        return str((self._session.ask("search_error") or b"").decode())

    def tail(self, share: float = 0.2, count: int = 32, radii: float = 0) -> Doubles:
        return self._session.tail(share, count, radii)


class Stage:
    """Shares a budget of spot lights among characters in a level, whose up is +Y. With `has_layers`, the caller keeps
    each light to the cast or the level, as it says."""

    def __init__(
        self,
        level: Shapes = (),
        practicals: Iterable[Light] = (),
        *,
        style: str = "natural",
        match: Photo | None = None,
        settings: Settings = "",
        budget: int = 12,
        has_layers: bool = False,
        host: str = "firefly",
        tone: str | None = None,
    ) -> None:
        self._session = Session(host, tone)
        self._limits = budget, has_layers
        self._session.set_shapes(level)
        self.set_practicals(practicals)
        self.set_mood(style, match=match, settings=settings)

    def set_practicals(self, practicals: Iterable[Light]) -> None:
        lamps = list(practicals)
        self._session.set_lamps(lamps)
        self._lamp_count = len(lamps)

    def set_mood(self, style: str = "natural", *, match: Photo | None = None, settings: Settings = "") -> None:
        if match is not None:
            self._session.set_photo(match)
        self._session.call("set_mood", style if match is None else "match", describe(settings), *self._limits)

    def update(self, seconds: float, camera: Camera, actors: Sequence[Actor], *, is_cut: bool = False) -> list[Light]:
        session = self._session
        rows = [pack(ACTOR, actor, head=triple(actor.head) - session.origin) for actor in actors]
        session.call("stage", seconds, session.camera_numbers(camera), floats(rows), len(rows), is_cut)
        return session.lights()

    @property
    def gains(self) -> Doubles:
        """How far to dim each practical, as of the last update."""
        return np.array(self._session.ask("gains")[: self._lamp_count])
