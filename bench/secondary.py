"""The secondary structure that cartoons show of bare coordinates, beside DSSP's."""

import subprocess
from pathlib import Path

import numpy as np
from common import data_folder, firefly, print_heading, print_row
from exported import read_parts

MODELS = ("1crn", "1d66", "1gax", "1l2y", "2buk", "3o5r", "3pqr", "3sn6", "alphafold_p04629", "il2")
COLORS: dict[tuple[int, ...], str] = {(0xE8, 0x60, 0x5A): "HGI", (0xF2, 0xC7, 0x44): "E", (0xC9, 0xCD, 0xD1): " BPST"}


def agreement(name: str, folder: Path) -> tuple[int, int]:
    """Residues that agree, and all of them. Each is judged by the colour of the cartoon nearest its alpha carbon."""
    text = (data_folder() / "molecules" / f"{name}.pdb").read_text().split("ENDMDL")[0]
    atoms = [
        f"{line[:16]} {line[17:21]}{line[21].strip() or 'A'}{line[22:66]:54}{line[12:16].strip()[0]:>2}"
        for line in text.splitlines()
        if line.startswith("ATOM") and line[16] in " A" and line[12:16].strip() in ("N", "CA", "C", "O")
    ]
    model, cell = folder / "bare.pdb", "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1"
    model.write_text("\n".join(["HEADER    PROTEIN", cell, *atoms, "END\n"]))
    done = subprocess.run(["mkdssp", "--output-format", "dssp", model], capture_output=True, check=True, text=True)
    rows = [row for row in done.stdout.split("  #  RESIDUE")[1].splitlines()[1:] if row[13] != "!"]
    firefly("light", model, "--representation", "cartoon", "--color", "secondary", "-o", folder / "bare.glb")
    cartoon = read_parts(folder / "bare.glb")["cartoon"]
    agreed = 0
    for row in rows:
        offsets = cartoon.points - np.array(row[115:136].split(), float)
        color = cartoon.colors[np.einsum("ij,ij->i", offsets, offsets).argmin()]
        agreed += row[16] in COLORS[tuple(color.astype(int))]
    return agreed, len(rows)


def run(folder: Path) -> None:
    print_heading("Helix, strand or loop, as DSSP has it", "Model", "Residues", "Agreement")
    counts = {name: agreement(name, folder) for name in MODELS}
    counts["All"] = (sum(count[0] for count in counts.values()), sum(count[1] for count in counts.values()))
    for name, (agreed, total) in counts.items():
        print_row(name, total, f"{agreed / total:.1%}")
