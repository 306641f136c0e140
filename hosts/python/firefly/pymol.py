"""Importing this gives PyMOL the commands `firefly` and `firefly_render`."""

import contextlib
import math
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pymol import CmdException, cmd

from ._layouts import EQUAL
from ._library import names
from ._options import OPTIONS
from ._render import render
from .arrays import as_displayed, floats, to_linear
from .from_pymol import in_fog, read_background, read_camera, read_fog, read_scene
from .lighting import solve
from .picture import Picture
from .rig import Rig
from .session import size_of, unpack

FRAMES = 180
MOST_FOG_STOPS = 0.25  # more would burn what is near
OPAQUE = (".jpg", ".jpeg", ".mp4")
# One highlight is enough, since a strong light is several. PyMOL's own powers would bend the shading.
FIXED: dict[str, object] = {"power": 1, "reflect_power": 1, "spec_count": 1, "spec_direct": 0}
CHANGED = [*FIXED, "ambient", "direct", "reflect", "light_count", "light", *(f"light{i}" for i in range(2, 10))]
# What Firefly adds to a frame of a movie. src/studio/export/pymol.c writes the same, and takes it out in the same way.
OUR_COMMANDS = r"set ambient, \S+ set direct, \S+ set reflect, \S+ set light_count, \d+(; set light\d?, \[.*?\])*"

former_settings: dict[str, str] = {}


@contextlib.contextmanager
def as_command() -> Iterator[None]:
    """PyMOL prints its own kind of error in one line, and any other with a traceback."""
    try:
        yield
    except (ValueError, OSError, TypeError) as error:
        raise CmdException(str(error)) from None


def is_on(value: object) -> bool:
    if str(value).lower() not in ("1", "on", "yes", "true", "0", "off", "no", "false"):
        raise ValueError(f'expected 1 or 0, not "{value}"')
    return str(value).lower() in ("1", "on", "yes", "true")


def unquoted(value: Any) -> Any:
    """PyMOL hands over every argument as it was typed. Commas need brackets or quotes round them."""
    return (
        os.path.expanduser(re.sub(r"""^(?:'(.*)'|"(.*)"|\[(.*)\])$""", r"\1\2\3", value))
        if isinstance(value, str)
        else value
    )


def settings_at(rig: Rig, phase: float) -> dict[str, object]:
    numbers = floats(np.zeros(size_of(EQUAL)))
    rig.session.call("seek", phase)
    rig.session.call("equal_lights", numbers)
    equal = unpack(EQUAL, numbers.astype(float).round(4).tolist())
    count, directions = int(equal["count"]), list(equal["directions"])
    lights = {f"light{i + 1 if i else ''}": directions[3 * i : 3 * i + 3] for i in range(count)}
    strengths = {"ambient": equal["ambient"], "direct": equal["headlight"], "reflect": equal["reflect"]}
    return strengths | {"light_count": count + 1} | lights


def clear_movie() -> None:
    """A movie that Firefly made goes, unless it has been added to. Any other only loses Firefly's commands."""
    movie = cmd.get_session("none")["movie"]
    commands, views = movie[5] or [], movie[6] or []
    is_ours = all(re.fullmatch(OUR_COMMANDS + r"(; set_view \(.*?\))?", text) for text in commands)
    if commands and is_ours and not any(view[0] for view in views):
        cmd.mset("")
        return
    for frame, text in enumerate(commands, 1):
        if re.search(OUR_COMMANDS, text):
            cmd.mdo(frame, re.sub(";?" + OUR_COMMANDS, "", text))


def add_to_movie(rig: Rig) -> None:
    """With no movie, PyMOL plays the states, so a new one does too."""
    has_movie, states = cmd.get_movie_length() > 0, max(cmd.count_states(), 1)
    if not has_movie:
        cmd.mset(f"1 -{states} " * max(round(FRAMES / states), 1) if states > 1 else f"1 x{FRAMES}")
    count = cmd.get_movie_length()
    for frame in range(count):
        settings = settings_at(rig, frame / count * max(round(count / FRAMES), 1))
        (cmd.mappend if has_movie else cmd.mdo)(frame + 1, "; ".join(f"set {k}, {v}" for k, v in settings.items()))


def firefly(
    goal: str = "reveal",
    focus: str = "all",
    moving: Any = 0,
    match: Any = "",
    settings: str = "",
    spot: str = "",
    rig: Any = "",
) -> Rig | None:
    """
    DESCRIPTION

        Lights what is shown, for the present view. "firefly off" brings back the lights from before.

    USAGE

        firefly [ goal [, focus [, moving [, match [, settings [, spot [, rig ]]]]]]]

    EXAMPLES

        firefly
        firefly dramatic, focus=organic, moving=1
        firefly match=portrait.jpg

    SEE ALSO

        firefly_render
    """
    if goal == "off":
        clear_movie()
        while former_settings:
            cmd.set(*former_settings.popitem())
        return None
    with as_command():
        shown = read_background()
        circle = [float(number) for number in unquoted(spot).replace(",", " ").split()]
        if len(circle) not in (0, 3):
            raise ValueError("spot takes three numbers: across, down and a radius, from 0 to 1")
        shapes, camera = read_scene(focus), read_camera()
        # Fog towards a dark background dims the picture, as a view's exposure would.
        left = 1 - read_fog(shapes, camera) * max(1 - 2 * max(cmd.get_color_tuple(cmd.get("bg_rgb"))), 0)
        solved = solve(
            [as_displayed(shape) for shape in shapes],  # type: ignore[type-var]
            replace(camera, spot=circle or None),
            unquoted(goal),
            moving=is_on(moving),
            match=unquoted(match) if len(match) else None,
            settings=f"exposure={min(-math.log2(max(left, 0.1)), MOST_FOG_STOPS):.3f} {unquoted(settings)}",
            host="pymol",
            background=None if shown is None else to_linear(shown).tolist(),
            rig=unquoted(rig) or None,
        )
    for name in CHANGED:
        former_settings.setdefault(name, cmd.get(name))
    clear_movie()
    if solved.moves:
        add_to_movie(solved)
    for name, value in {**FIXED, **settings_at(solved, 0)}.items():
        cmd.set(name, value)
    return solved


def size_of_picture(width: int, height: int) -> tuple[int, int]:
    """As for `ray`, a side of 0 follows the window's shape."""
    across, down = cmd.get_viewport()
    scale = width / across if width else height / down if height else 1
    return width or max(round(scale * across), 1), height or max(round(scale * down), 1)


def firefly_render(
    filename: str = "",
    width: Any = 0,
    height: Any = 0,
    focus: str = "all",
    quiet: Any = 1,
    _self: Any = cmd,
    **given: Any,
) -> Picture:
    """
    DESCRIPTION

        Draws what is shown with Firefly's own renderer, in the same view and colours. With no filename, the picture
        appears in the window, as after "ray". Any keyword of firefly.render may follow.

    USAGE

        firefly_render [ filename [, width [, height [, focus ]]]] [, keyword=value ...]

    EXAMPLES

        firefly_render figure.png, 2400, dpi=300
        firefly_render pocket.png, focus=organic, outline=1
        firefly_render loop.mp4, moving=1
    """
    with as_command():
        flags = [name for name in given if name == "moving" or OPTIONS.get(name) == "flag"]
        options = {name: is_on(value) if name in flags else unquoted(value) for name, value in given.items()}
        shapes, shown = read_scene(focus), read_background()
        is_clear = cmd.get_setting_int("ray_opaque_background") == 0 and not filename.lower().endswith(OPAQUE)
        usual: dict[str, Any] = {"resolution": size_of_picture(int(width), int(height)), "keep_all": True, "up": "+Y"}
        usual |= {"units": "angstrom"} if options.get("scale_bar") else {}
        usual |= {} if "view" in options else {"camera": read_camera()}
        if not {"background_color", "no_background"} & set(options):
            usual |= {"no_background": is_clear, "background_color": shown}
            shapes = shapes if shown is None or "depth_cue" in options else [in_fog(x, shown) for x in shapes]
        picture = render(shapes, **usual | options, output=unquoted(filename) or None)
    for note in picture.notes:
        print(f" Firefly: {note}")
    if not filename:
        with tempfile.TemporaryDirectory() as folder:
            cmd.load_png(str(picture.save(Path(folder, "picture.png"))), quiet=1)
    elif not int(quiet):
        print(f' Firefly: wrote "{filename}".')
    return picture


cmd.extend("firefly", firefly)
cmd.extend("firefly_render", firefly_render)
cmd.auto_arg[0]["firefly"] = [cmd.Shortcut([*names("goal"), "off"]), "goal", ", "]
