"""Fits the curves `agx`, `aces-1` and `aces-2` to Blender's view transforms, and prints them beside the source's.

    script/systems in sid python3 tools/fit_views.py

It needs Blender 5. The inputs are 3000 paints, from four stops under a light of 1 to three over, which Blender
transforms. The fit lessens their differences in CIE L*a*b*, with L* counted twice.
"""

from functools import partial

import numpy as np
from fitting import Array, compare, constants, least_squares, measure_in_blender, root_mean_square

VIEWS = {"agx": "AgX", "aces_1": "ACES 1.3", "aces_2": "ACES 2.0"}
SHARES = [f"{to} from {source}" for to in "rgb" for source in "rgb" if to != source]
NAMES = [*(f"before, {name}" for name in SHARES), "middle", "power", "toe", "top", *(f"after, {x}" for x in SHARES)]
TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]])


def mixed(colors: Array, shares: Array) -> Array:
    matrix = np.zeros((3, 3))
    matrix[~np.eye(3, dtype=bool)] = shares
    return np.array(colors @ (matrix + np.diag(1 - matrix.sum(1))).T)


def viewed(colors: Array, values: Array) -> Array:
    middle, power, toe, top = np.abs(values[6:10])
    odds = (mixed(colors, values[:6]).clip(1e-9) / middle) ** power
    return mixed(top * (odds / (1 + odds)) ** toe, values[10:]).clip(0, 1)


def lab_of(colors: Array) -> Array:
    xyz = colors @ TO_XYZ.T
    x, y, z = np.where(xyz < 0.008856, 7.787 * xyz + 16 / 116, np.cbrt(xyz)).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def fit(curve: str, rows: Array) -> None:
    shown = np.where(rows[:, 3:] < 0.04045, rows[:, 3:] / 12.92, ((rows[:, 3:] + 0.055) / 1.055) ** 2.4)

    def errors(values: Array) -> Array:
        return lab_of(viewed(rows[:, :3], values)) - lab_of(shown)

    def error(part: tuple[slice, slice], values: Array) -> float:
        return root_mean_square(np.linalg.norm(errors(values)[part], axis=1))

    start = np.array([0.05] * 6 + [0.5, 1, 1.3, 1] + [-0.05] * 6)
    fitted = least_squares(lambda values: (errors(values) * (2, 1, 1)).ravel(), start, 200)
    numbers = ", ".join("#" * 6)
    pattern = rf"fly_{curve}\(fly_wide3 color\) \{{ \D+{numbers}\); \D+#, #, #, #\); [^-\d]+{numbers}\);"
    measures = {
        "greys: root mean square error in L*": partial(error, np.s_[:1000, :1]),
        "colours: the same": partial(error, np.s_[1000:, :1]),
        "colours: in L*a*b*": partial(error, np.s_[1000:, :]),
    }
    print(f"\n{VIEWS[curve]}")
    compare(NAMES, constants("src/core/shading/appearance.h", pattern), fitted, measures)  # type: ignore[arg-type]


if __name__ == "__main__":
    for curve, view in VIEWS.items():
        fit(curve, measure_in_blender("view", view))
