"""Fits the polynomials that stand for the tone curves in the search, and prints them beside the source's.

    /usr/bin/python3 tools/fit_tones.py

Each fit lessens the largest error, by Lawson's reweighting.
"""

import numpy as np
from fitting import Array, compare, constants

SOURCE = "src/core/shading/tone_estimates.h"
CUBIC = r"cubic\([a-z_()]+, #, #, #, #\)"


def fit(name: str, pattern: str, x: Array, wanted: Array, first_power: int, scale: Array | float = 1.0) -> None:
    source = constants(SOURCE, name + r"\(fly_wide \w+\)[^}]*?" + pattern)
    terms = np.stack([scale * x ** (first_power + k) for k in range(len(source))], 1)
    weights, fitted = np.ones_like(x), source
    for _ in range(200):
        fitted = np.linalg.lstsq(terms * weights[:, None] ** 0.5, scale * wanted * weights**0.5, rcond=None)[0]
        weights = weights * (np.abs(terms @ fitted - scale * wanted) + 1e-30)
        weights /= weights.sum()

    def largest_error(values: Array) -> float:
        return 1e3 * float(np.abs(terms @ values - scale * wanted).max())

    names = [f"{name}, power {first_power + k}" for k in range(len(source))]
    compare(names, source, fitted, {"largest error, in thousandths": largest_error})


def main() -> None:
    root = np.linspace(0, 1, 2001)
    fit("estimate_figure", CUBIC, root, root ** (4 / 1.4), 2)
    fit("estimate_figure_of_shown", CUBIC, root, root ** (4 / 2.1), 1)
    root = np.linspace(0.0031308**0.25, 1, 2001)
    fit("estimate_encoded", CUBIC, root, 1.055 * root ** (4 / 2.4) - 0.055, 0)
    root = np.linspace(0.008856**0.25, 1, 2001)
    fit("estimate_lab_root", CUBIC, root, root ** (4 / 3), 0)
    encoded = np.linspace(0.0922, 1, 2001)
    fit("estimate_lightness", r"# \+ x \* " + CUBIC, encoded, 116 * ((encoded + 0.055) / 1.055) ** 0.8 - 16, 0)
    encoded = np.linspace(0.04045, 1, 2001)
    linear = ((encoded + 0.055) / 1.055) ** 2.4
    per_lightness = 116 / 3 * np.maximum(linear, 0.008856) ** (-2 / 3)
    fit("estimate_decoded", r"# \+ x \* " + CUBIC, encoded, linear, 0, per_lightness)


if __name__ == "__main__":
    main()
