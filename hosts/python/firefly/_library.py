"""The core's session.h, through ctypes."""

import ctypes
import functools
import itertools
import platform
import sys
from pathlib import Path
from typing import Any

# Letters for C types: the result, then the arguments.
TYPES = {
    "v": None,
    "i": ctypes.c_int,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
    "s": ctypes.c_char_p,
    "p": ctypes.c_void_p,
    "F": ctypes.POINTER(ctypes.c_float),
}
SIGNATURES = {
    "create": "p",
    "destroy": "vp",
    "error": "sp",
    "name": "ssi",
    "set_host": "ipssi",
    "set_background": "vpp",
    "clear": "vpi",
    "add_mesh": "ipppppipippi",
    "add_texture": "ippii",
    "mark_glass": "ip",
    "add_layers": "ipfff",
    "panorama": "ppp",
    "add_spheres": "ipppipi",
    "set_lamps": "ippi",
    "set_photo": "ippiiipp",
    "set_goal": "ipssi",
    "pin": "ipsff",
    "anchor": "ipss",
    "solve": "ipp",
    "seek": "ipf",
    "update": "ipdppid",
    "stage": "ipdppii",
    "set_mood": "ipssii",
    "fit": "ippsp",
    "capture": "ipsp",
    "print_rig": "ippi",
    "place_rig": "ippsp",
    "light_count": "ip",
    "lights": "Fp",
    "subject": "Fp",
    "gains": "Fp",
    "is_settled": "ip",
    "search_error": "sp",
    "tail": "ipffpi",
    "equal_lights": "ipp",
}
FILE = Path(__file__).with_name(
    {"win32": "firefly.dll", "darwin": "libfirefly.dylib"}.get(sys.platform, "libfirefly.so")
)
if sys.platform == "linux" and FILE.with_name(platform.machine()).is_dir():  # the add-on holds two cores for Linux
    FILE = FILE.with_name(platform.machine()) / FILE.name


class FireflyError(ValueError):
    """What was given cannot be lit. The message says why."""


@functools.cache
def function(name: str) -> Any:
    result, *arguments = (TYPES[letter] for letter in SIGNATURES[name])
    found = ctypes.CDLL(str(FILE))[f"fly_session_{name}"]
    found.restype, found.argtypes = result, [kind for kind in arguments if kind]
    return found


@functools.cache
def names(kind: str) -> tuple[str, ...]:
    """Every "goal", "style", "role", "type", "area", "frame", "anchor" or "tone"."""
    every = (function("name")(kind.encode(), index) for index in itertools.count())
    return tuple(name.decode() for name in itertools.takewhile(bool, every))
