"""What `render` returns."""

import base64
import functools
import html
import io
import json
import os
import struct
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import FireflyError
from .job import Job
from .program import FireflyWarning, in_python_terms
from .rig import Rig
from .things import Camera

FILMS = {".mp4": "video/mp4", ".webp": "image/webp", ".gif": "image/gif"}


def decoded(png: bytes) -> NDArray[np.uint8]:
    from PIL import Image

    with Image.open(io.BytesIO(png)) as picture:
        return np.array(picture)


def suffix_of(name: str) -> str:
    """Of an output that is one file, of just that name."""
    return "" if "{frame}" in name or "{model}" in name else Path(name).suffix.lower()


class Picture:
    """A still picture. It shows itself in Jupyter.

    report: the camera, the lights and the rest, as the command line's report has them
    notes: a sentence each on what was set aside, turned or not drawn
    """

    def __init__(self, job: Job, files: dict[str, bytes], report: dict[str, Any], notes: list[str]) -> None:
        self._job, self._files, self.report, self.notes = job, files, report, notes

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        width, height = struct.unpack_from(">II", self._files[".png"], 16)
        return width, height

    @functools.cached_property
    def array(self) -> NDArray[np.uint8]:
        """Height x width x 3 of sRGB, or x 4 with no background."""
        return decoded(self._files[".png"])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    @property
    def camera(self) -> Camera:
        """In the source's coordinates. Give it to `render` for the same view again."""
        given, (width, height) = self.report["camera"], self.size
        position, target, up = (tuple(given[key]) for key in ("position", "target", "up"))
        return Camera(position, target, up, given["fov_y_degrees"], width / height, given["orthographic"])

    @functools.cached_property
    def rig(self) -> Rig:
        """Give it to `render` for the same light on any model."""
        if ".json" not in self._files:
            raise FireflyError('a sheet of goal="all" has no one rig; see report["goals"]')
        subject = self.report["subject"]
        return Rig.from_text(self._files[".json"].decode(), self.camera, subject["center"], subject["radius"])

    def save(self, path: str | os.PathLike[str]) -> Path:
        """In any format that `output=` takes. One that is not at hand is drawn anew, with the same result."""
        name = os.fspath(path)
        if suffix_of(name) in self._files:
            Path(name).write_bytes(self._files[suffix_of(name)])
            return Path(name)
        with tempfile.TemporaryDirectory(prefix="firefly-") as spare:
            target = os.path.abspath(name)
            remarks = self._job.run_again([target, *self._companions(name, Path(spare))], Path(spare))
        self.notes += [note for note in remarks.notes if note not in self.notes]
        return Path(name)

    def _companions(self, name: str, spare: Path) -> list[Path]:
        """An option that has no effect on any output is an error, so some need another beside them."""
        return [spare / "picture.png"]

    def __repr__(self) -> str:
        source, (width, height) = self.report.get("model") or "the built-in subject", self.size
        title = f"<firefly.{type(self).__name__} of {source}, {width} x {height}, {self.report.get('goal', 'rig')}>"
        return "\n".join([title, *(f"  note: {note}" for note in self.notes)])

    def _html(self, kind: str, content: bytes) -> str:
        source = f'src="data:{kind};base64,{base64.b64encode(content).decode()}" style="max-width: 100%"'
        shown = f"<video {source} autoplay loop muted playsinline controls></video>"
        shown = shown if kind.startswith("video") else f'<img {source} alt="{html.escape(repr(self))}">'
        return shown + "".join(f"<div><small>{html.escape(note)}</small></div>" for note in self.notes)

    def _repr_png_(self) -> bytes:
        return self._files[".png"]

    def _repr_html_(self) -> str | None:
        return self._html("image/png", self._files[".png"]) if self.notes else None


class Loop(Picture):
    """A film that closes on itself. It plays in Jupyter."""

    @functools.cached_property
    def array(self) -> NDArray[np.uint8]:
        """Frames x height x width x channels. A film is lossy, so the frames are drawn anew."""
        with tempfile.TemporaryDirectory(prefix="firefly-") as spare:
            self._job.run_again([Path(spare, "{frame}.png")], Path(spare))
            names = sorted(Path(spare).glob("*.png"))
            frames = np.empty((len(names), *decoded(self._files[".png"]).shape), np.uint8)
            for frame, name in zip(frames, names, strict=True):
                frame[...] = decoded(name.read_bytes())
        return frames

    def _companions(self, name: str, spare: Path) -> list[Path]:
        holds_loop = "{frame}" in name or Path(name).suffix.lower() in (*FILMS, ".glb", ".gltf", ".pml")
        return [spare / ("picture.png" if holds_loop else "{frame}.png")]

    def _repr_html_(self) -> str:
        if not FILMS.keys() & self._files.keys():
            with tempfile.TemporaryDirectory(prefix="firefly-") as folder:
                film = self.save(Path(folder, "loop" + self._job.film_suffix))
                self._files[film.suffix] = film.read_bytes()
        suffix = next(suffix for suffix in FILMS if suffix in self._files)
        return self._html(FILMS[suffix], self._files[suffix])


def draw(source: Any, moving: bool, camera: Camera | None, options: Mapping[str, Any]) -> Picture:
    job = Job(source, moving, camera, options)
    folder = job.scratch / "results"
    folder.mkdir()
    # Where the caller's outputs hold what is needed, nothing is encoded twice.
    kept = (".png", ".json", *(FILMS if job.moves else ()))
    places = {suffix_of(name): Path(job.folder, name) for name in job.outputs if suffix_of(name) in kept}
    wanted = [".png"] + [".json"] * job.has_rig + [job.film_suffix] * (job.moves and not job.outputs)
    added = {suffix: folder / f"result{suffix}" for suffix in wanted if suffix not in places}
    if job.report == "-" or "{model}" in job.report:
        raise FireflyError("report= takes the name of a file; the result's .report holds it too")
    report = job.report or folder / "report.json"
    extra = [f"--report={report}", *([f"--plot={job.plot}"] if job.plot else [])]
    remarks = job.run([*job.outputs, *added.values()], *extra)
    files = {suffix: path.read_bytes() for suffix, path in (places | added).items()}
    described = json.loads(Path(job.folder, report).read_bytes())
    described["notes"] = [in_python_terms(note) for note in described["notes"]]
    if str(described.get("model")).startswith(str(job.scratch)):
        described["model"] = Path(described["model"]).stem
    for warning in remarks.warnings:
        warnings.warn(warning, FireflyWarning, stacklevel=3)
    return (Loop if job.moves else Picture)(job, files, described, remarks.notes)
