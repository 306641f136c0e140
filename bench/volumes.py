"""Growth with the size of a volume."""

from pathlib import Path

import numpy as np
from common import BIN, cost, print_heading, print_row

CASES = {"Skin": (), "Skin and bone, cut": ("--iso", "skin", "--iso", "bone", "--clip", "sagittal")}


def write_ct(path: Path, side: int) -> Path:
    """A rippled head of 256 mm with a skull, as MetaImage."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side, dtype="f4")] * 2)
    with path.open("wb") as file:
        header = f"NDims = 3\nDimSize = {side} {side} {side}\nElementSpacing = {f'{256 / side} ' * 3}\n"
        file.write(f"{header}AnatomicalOrientation = RAI\nElementType = MET_SHORT\nElementDataFile = LOCAL\n".encode())
        for z in np.linspace(-1, 1, side):
            radius = np.sqrt(x * x + y * y + z * z) + 0.04 * np.sin(9 * x) * np.sin(9 * y) * np.sin(9 * z)
            values = np.interp(radius, (0.66, 0.68, 0.72, 0.74, 0.8, 0.82), (30, 1200, 1200, 30, 30, -1000))
            values.astype("<i2").tofile(file)
    return path


def print_growth(folder: Path) -> None:
    columns = (f"{case}: {unit}" for case in CASES for unit in ("CPU, s", "peak, MB"))
    print_heading("Growth with voxels", "Voxels", *columns)
    for side in (128, 256, 512):
        model, cells = write_ct(folder / "head.mha", side), []
        for options in CASES.values():
            spent = cost(BIN / "firefly", "light", model, *options, "-o", folder / "head.png")
            cells += [f"{spent.cpu:.1f}", f"{spent.megabytes:.0f}"]
        print_row(f"{side}^3", *cells)
