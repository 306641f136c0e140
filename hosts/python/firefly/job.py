"""One call of `render`, as a command line that can be run again for another output."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from . import program, sources
from ._library import FireflyError
from ._options import OPTIONS
from .files import write_picture
from .rig import Rig
from .things import Camera

PICTURE_OPTIONS = ("match", "photo_mask", "texture_base_color", "texture_normal")
EXPORTS = (".glb", ".gltf", ".hdr", ".pml")


def text_of(name: str, value: Any) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Real | np.bool_):
        return str(int(value)) if isinstance(value, Integral | np.bool_) else repr(float(value))
    if isinstance(value, Sequence | np.ndarray) and np.iterable(value):
        return ",".join(text_of(name, number) for number in value)
    if isinstance(value, np.ndarray):
        return text_of(name, value.item())
    raise TypeError(f"{name}= takes text or numbers, not {type(value).__name__!r}")


def texts_of(name: str, value: Any) -> list[str]:
    """One for each time that the option is given. A dict's key of None stands for a value with no name."""
    if OPTIONS[name] != "list":
        return [text_of(name, value)]
    if isinstance(value, Mapping):
        lists = {
            key: texts_of(name, item) if name in ("iso", "representation") else [item] for key, item in value.items()
        }
        return [("" if key is None else f"{key}=") + text_of(name, item) for key in lists for item in lists[key]]
    if isinstance(value, str | bytes | os.PathLike) or not np.iterable(value):
        return [text_of(name, value)]
    items = list(value)
    is_one_color = name == "color" and items and all(isinstance(item, Real) for item in items)
    return [text_of(name, item) for item in ([items] if is_one_color else items)]


def camera_options(camera: Camera, options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "camera_position": camera.position,
        "camera_focal_point": camera.target,
        "camera_view_up": camera.up,
        "camera_view_angle": camera.fov_y_degrees,
        "camera_orthographic": camera.orthographic or None,
        "spot": None if "rig" in options else camera.spot,
    }


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class Job:
    """Objects are copied to a scratch folder, which lasts as long as the job."""

    def __init__(self, source: Any, moving: bool, camera: Camera | None, keywords: Mapping[str, Any]) -> None:
        self.folder, self.scratch = os.getcwd(), Path(tempfile.mkdtemp(prefix="firefly-"))
        weakref.finalize(self, remove_scratch, self.scratch, os.getpid())
        options = {name: value for name, value in keywords.items() if value is not None}
        for name in [name for name in options if OPTIONS[name] == "flag"]:
            if not isinstance(options[name], int | np.bool_):
                raise TypeError(f"{name}= takes True or False, not {options[name]!r}")
            if not options[name]:
                del options[name]
        self.files = self._take_source(source, camera, options)
        rig_moves = self._take_inputs(options)
        if moving and "rig" in options and not rig_moves:
            raise FireflyError("moving=True has no effect: the lights of rig= stand still")
        self.command = "fly" if moving or rig_moves else "light"
        self.options = {name: [] if OPTIONS[name] == "flag" else texts_of(name, x) for name, x in options.items()}
        self.outputs = self.options.pop("output", [])
        self.report, self.plot = (self.options.pop(name, [""])[0] for name in ("report", "plot"))
        self.has_rig = self.options.get("goal") != ["all"]
        self.film_suffix = ".webp" if "no_background" in options else ".mp4"
        self.moves = (
            self.command == "fly"
            or "orbit" in options
            or options.get("rock") not in (None, 0)
            or ("animation" in options and "animation_time" not in options)
        )
        named = [self.options[name][0] for name in (*PICTURE_OPTIONS, "rig", "goal", "environment") if name in options]
        self.stamps = {path: stamp_of(Path(self.folder, path)) for path in self.files + named}

    def _take_source(self, source: Any, camera: Camera | None, options: dict[str, Any]) -> list[str]:
        contents = sources.Contents()
        if source is not None:
            sources.gather(source, contents)
            if not (contents.paths or contents.shapes or contents.volumes):
                raise FireflyError("there is nothing to draw: the source is empty")
        places = {"view", "same_scale", "camera_position", "camera_direction", "camera_focal_point", "camera_index"}
        if camera and places & set(options):
            raise FireflyError(f"camera= places the camera, so {min(places & set(options))}= does not go with it")
        if not places & set(options) and (camera := camera or contents.camera):
            options |= {k: v for k, v in camera_options(camera, options).items() if v is not None and k not in options}
        if "focus" not in options and not contents.paths and not contents.volumes:
            contents.shapes, focus = sources.name_subject(contents.shapes)
            options |= {"focus": focus} if focus else {}
        files = sources.write(contents, self.scratch, *(texts_of(x, options.get(x, [])) for x in ("color", "opacity")))
        options.pop("together", None)
        options |= {"together": True} if len(files) > 1 else {}
        return files

    def _take_inputs(self, options: dict[str, Any]) -> bool:
        """Saves the pictures and the rig that are given as objects. Returns whether the rig moves."""
        for name in PICTURE_OPTIONS:
            if not isinstance(options.get(name, ""), str | os.PathLike):
                write_picture(options[name], self.scratch / f"{name}.png")
                options[name] = self.scratch / f"{name}.png"
        rig = options.get("rig")
        if isinstance(rig, Rig):
            options["rig"] = self.scratch / "rig.json"
            rig.save(options["rig"])
        elif rig is not None:
            rig = Rig.load(text_of("rig", rig))
        return rig is not None and rig.moves

    def run(self, outputs: Sequence[str | Path], *extra: str) -> program.Remarks:
        arguments = [self.command, *extra, *(f"--output={output}" for output in outputs)]
        for name, texts in self.options.items():
            option = "--" + name.rstrip("_").replace("_", "-")
            arguments += [option] if OPTIONS[name] == "flag" else [f"{option}={text}" for text in texts]
        return program.run([*arguments, "--", *self.files], self.folder, self.scratch)

    def run_again(self, outputs: Sequence[str | Path], spare: Path) -> program.Remarks:
        """The same input gives the same rig. That is its first export's, if it had any, so one is made in `spare`."""
        for path, stamp in self.stamps.items():
            if stamp_of(Path(self.folder, path)) != stamp:
                raise FireflyError(f"this must be drawn again, but {path} has changed or is gone; call render again")
        exports = [spare / f"export{Path(x).suffix}" for x in self.outputs if Path(x).suffix.lower() in EXPORTS]
        return self.run([*dict.fromkeys(exports), *outputs], f"--report={spare / 'report.json'}")


def remove_scratch(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # and not a forked child
        shutil.rmtree(folder, ignore_errors=True)
