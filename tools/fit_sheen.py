"""Fits fly_sheen_albedo in src/core/shading/appearance.h, the integral of the sheen lobe over all lights."""

import numpy as np
from fitting import compare, constants


def albedo(nv: float, roughness: float) -> float:
    nl, turn = np.meshgrid((np.arange(600) + 0.5) / 600, (np.arange(300) + 0.5) * np.pi / 300)
    lv = nl * nv + np.sqrt((1 - nl**2) * (1 - nv**2)) * np.cos(turn)
    sine2 = np.maximum(1 - (nl + nv) ** 2 / (2 + 2 * lv), 0)
    power = 1 / roughness**2
    lobe = (2 + power) * sine2 ** (power / 2) / (8 * (nl + nv - nl * nv))
    return float(2 * np.mean(lobe * nl))


def main() -> None:
    nv, roughness = (each.ravel() for each in np.meshgrid(np.linspace(0.03, 1, 30), np.linspace(0.2, 1, 17)))
    wanted = np.minimum([albedo(*each) for each in zip(nv, roughness, strict=True)], 1)
    powers = [(a, b) for a in (0, 0.5, 1, 2) for b in (0, 1, 2)]
    terms, weights = np.stack([nv**a / roughness**b for a, b in powers], axis=1), wanted + 0.01
    fit = np.linalg.lstsq(terms * weights[:, None], np.log2(np.maximum(wanted, 1e-4)) * weights, rcond=None)[0]
    compare(
        [f"(n.v)^{a} / roughness^{b}" for a, b in powers],
        constants("src/core/shading/appearance.h", r"fly_quadratic\(x, #, #, #\)"),
        fit,
        {"greatest error": lambda values: float(np.abs(np.minimum(2 ** (terms @ values), 1) - wanted).max())},
    )


if __name__ == "__main__":
    main()
