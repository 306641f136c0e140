"""The CPU renderer against Cycles, under the same studio: how far apart the pictures are, and how long they take."""

import json
import resource
import struct
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from common import data_folder, firefly, print_heading, print_row
from PIL import Image

# Not mug.glb: its faces coincide, and shadow each other in Cycles.
SUBJECTS = "candleholder chess engine faucets mask milktruck porsche shoe sofa sunglasses watch".split()
FINISHES: dict[str, dict[str, Any]] = {
    "black gloss": {
        "pbrMetallicRoughness": {"baseColorFactor": [0.013] * 3 + [1], "metallicFactor": 0, "roughnessFactor": 0.2}
    },
    "white glaze": {
        "pbrMetallicRoughness": {"baseColorFactor": [0.85] * 3 + [1], "metallicFactor": 0, "roughnessFactor": 0.15}
    },
    "chrome": {"pbrMetallicRoughness": {"baseColorFactor": [0.87] * 3 + [1], "roughnessFactor": 0.05}},
    "brushed gold": {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.77, 0.34, 1], "roughnessFactor": 0.35}},
    "glass": {
        "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0},
        "extensions": {
            "KHR_materials_transmission": {"transmissionFactor": 1},
            "KHR_materials_volume": {"thicknessFactor": 1},
        },
    },
}
TIMED = ("watch", "candleholder", "white glaze", "chrome", "glass")
SMALL, LARGE, SAMPLES = (320, 240), (1280, 960), 96
ON_WHITE = ("--floor", "none", "--background-color", "white", "--threads", 2)


def edit_glb(source: Path, target: Path, edit: Any) -> Path:
    data = source.read_bytes()
    length = struct.unpack_from("<I", data, 12)[0]
    edit(root := json.loads(data[20 : 20 + length]))
    text = json.dumps(root).encode()
    body = (
        struct.pack("<I4s", len(text) + -len(text) % 4, b"JSON") + text + b" " * (-len(text) % 4) + data[20 + length :]
    )
    target.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return target


def without_draco(model: Path, folder: Path) -> Path:
    """Debian's Blender cannot decode it. Hiding a node makes the export write the meshes and materials anew."""

    def add_spare(root: Any) -> None:
        root["scenes"][root.get("scene", 0)]["nodes"].append(len(root["nodes"]))
        root["nodes"].append({"name": "spare", "mesh": 0})

    if b"KHR_draco" not in model.read_bytes():
        return model
    firefly(
        "light",
        edit_glb(model, folder / "spare.glb", add_spare),
        "--hide",
        "spare",
        "--iterations",
        0,
        "-o",
        folder / "plain.glb",
    )
    return folder / "plain.glb"


def finished(finish: str, folder: Path) -> Path:
    def paint(root: Any) -> None:
        root["materials"] = [FINISHES[finish] | {"doubleSided": True}] * len(root["materials"])
        root["extensionsUsed"] += FINISHES[finish].get("extensions", [])

    firefly("light", data_folder() / "objects/bunny.obj", "--iterations", 0, "-o", folder / "bunny.glb")
    return edit_glb(folder / "bunny.glb", folder / "plain.glb", paint)


def neutral(color: Any) -> Any:
    """Khronos PBR Neutral."""
    least = color.min(axis=2, keepdims=True)
    color = color - np.where(least < 0.08, least - 6.25 * least**2, 0.04)
    peak = np.maximum(color.max(axis=2, keepdims=True), 1e-9)
    new_peak = np.where(peak < 0.76, peak, 1 - 0.24**2 / np.maximum(peak - 0.52, 0.24))
    kept = 1 / (0.15 * (peak - new_peak) + 1)
    return color * new_peak / peak * kept + new_peak * (1 - kept)


def lightness(color: Any) -> Any:
    luminance = np.clip(color, 0, 1) @ [0.2126, 0.7152, 0.0722]
    return np.where(luminance > 0.008856, 116 * np.cbrt(luminance) - 16, 903.3 * luminance)


def read_linear(path: Path) -> Any:
    stored = np.asarray(Image.open(path).convert("RGB")) / 255
    return np.where(stored < 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)


def in_cycles(folder: Path, order: dict[str, Any], *renders: tuple[tuple[int, int], int, bool]) -> tuple[Any, Any]:
    wanted = [{"size": size, "samples": samples, "shows_page": shows_page} for size, samples, shows_page in renders]
    (folder / "order.json").write_text(json.dumps(order | {"renders": wanted}))
    script = ("--python-exit-code", "1", "--python", str(Path(__file__).with_name("in_cycles.py")))
    subprocess.run(
        ["blender", "-b", "--factory-startup", *script, "--", folder / "order.json"], check=True, capture_output=True
    )
    return [np.load(folder / f"render{i}.npy") for i in range(len(renders))], json.loads(
        (folder / "order.json").read_text()
    )


class Shot:
    """A model with the studio that `product` finds for it, or with a given one."""

    def __init__(self, model: Path, folder: Path, *lighting: object):
        self.model, self.folder, rig = model, folder, folder / "rig.json"
        report = firefly(
            "light",
            model,
            *(lighting or ("--goal", "product")),
            *ON_WHITE,
            "--tone",
            "neutral",
            "--camera-index",
            -1,
            "-o",
            rig,
            "-o",
            folder / "ours.png",
            "--resolution",
            "8,6",
        )
        self.order = {"model": str(model), "report": report, "rig": json.loads(rig.read_text())}
        members = {"position": "position", "focal-point": "target", "view-up": "up"}
        self.options = [f"--camera-{name}={','.join(map(str, report['camera'][key]))}" for name, key in members.items()]
        self.options += ["--rig", str(rig), "-o", str(folder / "ours.png")]

    def draw(self, size: tuple[int, int], *options: object) -> tuple[Any, float]:
        """The linear picture, and the processor time of the whole command."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        firefly("light", self.model, *self.options, *(options or ON_WHITE), "--resolution", f"{size[0]},{size[1]}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return read_linear(
            self.folder / "ours.png"
        ), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def mask(self, size: tuple[int, int]) -> Any:
        self.draw(size, "--clay", "--no-background")
        return np.asarray(Image.open(self.folder / "ours.png"))[:, :, 3] == 255

    def compare(self) -> tuple[float, float, Any, Any]:
        """The mean difference in L*, Cycles' noise at SAMPLES, and both pictures. The page is added after the curve."""
        (first, second, page), _ = in_cycles(
            self.folder, self.order, (SMALL, SAMPLES, False), (SMALL, SAMPLES, False), (SMALL, SAMPLES // 4, True)
        )
        mask, ours, theirs = self.mask(SMALL), self.draw(SMALL)[0], neutral((first + second) / 2) + page
        noise = np.std((lightness(neutral(first) + page) - lightness(neutral(second) + page))[mask]) / np.sqrt(2)
        return float(np.abs(lightness(ours) - lightness(theirs))[mask].mean()), float(noise), ours, theirs


def shot_of(name: str, folder: Path) -> Shot:
    is_product = name in SUBJECTS
    return Shot(
        without_draco(data_folder() / f"products/{name}.glb", folder) if is_product else finished(name, folder), folder
    )


def time_cells(shot: Shot, their_noise: float) -> list[str]:
    """Our noise is how far pixels change when the picture is widened by one on each side, which gives each another
    stratum. Cycles' is taken to fall as the root of its samples, and its time for one is measured at full size."""
    mask = shot.mask(LARGE)
    (ours, seconds), wider = shot.draw(LARGE), shot.draw((LARGE[0] + 2, LARGE[1]))[0]
    noise = float(np.std((lightness(ours) - lightness(wider[:, 1:-1]))[mask]) / np.sqrt(2))
    _, (_, few, more) = in_cycles(shot.folder, shot.order, (SMALL, 1, False), (LARGE, 1, False), (LARGE, 7, False))
    cells = [f"{seconds:.1f}", f"{noise:.2f}"]
    for level in (noise, 1):
        theirs = few + (more - few) / 6 * (SAMPLES * (their_noise / level) ** 2 - 1)
        cells += [f"{theirs:.0f}", f"1/{theirs / seconds:.0f}"]
    return cells


def run(folder: Path) -> None:
    print_heading(f"Against Cycles, at {2 * SAMPLES} samples", "Subject", "Mean difference in L*", "Cycles' noise")
    differences, times = [], []
    for name in [*SUBJECTS, *FINISHES]:
        shot = shot_of(name, folder)
        difference, noise, _, _ = shot.compare()
        differences.append(difference)
        print_row(name, f"{difference:.1f}", f"{noise / np.sqrt(2):.1f}")
        if name in TIMED:
            times.append([name, *time_cells(shot, noise)])
    print_row("Mean", f"{np.mean(differences):.1f}", "")
    columns = (
        "Firefly, s",
        "Its noise in L*",
        "Cycles to that noise, s",
        "Ratio",
        "Cycles to a noise of 1, s",
        "Ratio",
    )
    print_heading("Processor time to 1280 x 960", "Subject", *columns)
    for row in times:
        print_row(*row)
