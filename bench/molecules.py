"""Molecular figures beside PyMOL's ray tracer, and growth with the number of atoms."""

import os
from pathlib import Path

from common import BIN, column_means, cost, data_folder, firefly, print_heading, print_row

RUNS = 3

# What tutorials on figures for print advise. Ambient occlusion acts on surfaces alone, and hash_max only saves time.
RECIPE = """bg_color white
set ray_opaque_background, 1
set antialias, 2
set hash_max, 250
set ambient_occlusion_mode, 1
set ambient, 0.2
set specular, 0.2
set ray_shadow_decay_factor, 0.1
remove solvent or not alt ""+A
hide everything
"""
LIGANDS = (
    "show sticks, organic\nshow spheres, inorganic\nset sphere_scale, 0.5\ncolor 0xF5CE62, organic\nutil.cnc organic\n"
)
CHAINS = (
    "colors = '0x86B6EA 0xF3B57C 0x93D3A2 0xEF9A9A 0xBBA5E4'.split()\n"
    "chains = list(dict.fromkeys(a.chain for a in sorted(cmd.get_model('guide').atom, key=lambda a: a.id)))\n"
    "for i, chain in enumerate(chains): cmd.color(colors[i % 5], 'chain \"%s\"' % chain)\n"
)
CARTOON = f"{CHAINS}{LIGANDS}show cartoon\nset cartoon_ring_mode, 3\n"
SURFACE = f"{CHAINS}{LIGANDS}show surface, polymer\n"
RAINBOW = "spectrum count, rainbow, polymer\n"
PLDDT = "color 0x0053D6\ncolor 0x65CBF3, b < 90\ncolor 0xFFDB13, b < 70\ncolor 0xFF7D45, b < 50\n"


def lining(ligand: str) -> str:
    return (
        f"{CARTOON}show sticks, byres polymer within 4 of resn {ligand}\nset cartoon_side_chain_helper, 1\n"
        "util.cnc polymer\nset cartoon_color, gray85\n"
        f"set ray_interior_color, gray70\nclip atoms, 6, resn {ligand}\n"
    )


# Each figure's file, Firefly's options, and PyMOL's commands for the same content.
FIGURES = {
    "3sn6-cartoon": ("3sn6.pdb", "--representation cartoon", CARTOON),
    "1d66-cartoon": ("1d66.pdb", "--representation cartoon", CARTOON),
    "1gax-cartoon": ("1gax.pdb", "--representation cartoon", CARTOON),
    "3o5r-rainbow": ("3o5r.pdb", "--representation cartoon --color rainbow", CARTOON + RAINBOW),
    "trka-plddt": ("alphafold_p04629.pdb", "--representation cartoon --color plddt", CARTOON + PLDDT),
    "3sn6-surface": ("3sn6.pdb", "--representation surface", SURFACE),
    "1d66-surface": ("1d66.pdb", "--representation surface", SURFACE),
    "il2-surface": ("il2.pdb", "--representation surface", SURFACE),
    "3o5r-pocket": ("3o5r.pdb", "--focus FK5 --within 5", SURFACE + "set surface_quality, 1\n"),
    "3pqr-site": ("3pqr.pdb", "--representation cartoon --focus RET --within 4", lining("RET")),
    "3o5r-site": ("3o5r.pdb", "--representation cartoon --focus FK5 --within 4", lining("FK5")),
    "3sn6-site": ("3sn6.pdb", "--representation cartoon --focus P0G --within 4", lining("P0G")),
}


def print_beside_pymol(folder: Path) -> None:
    """With FIREFLY_PICTURES, each is drawn once and kept in that folder, under `firefly` and `pymol`."""
    kept = os.environ.get("FIREFLY_PICTURES")
    ours, theirs = (Path(kept or folder) / name for name in ("firefly", "pymol"))
    for place in (ours, theirs):
        place.mkdir(parents=True, exist_ok=True)
    columns = ("Seconds", "PyMOL", "Ratio", "CPU, s", "PyMOL", "Ratio")
    print_heading("From file to picture at 1280 x 960", "Figure", *columns)
    script, runs, ratios = folder / "figure.pml", 1 if kept else RUNS, []
    for name, (file, options, commands) in FIGURES.items():
        model = data_folder() / "molecules" / file
        fog = () if "plddt" in options else ("--depth-cue",)  # PyMOL has its own by default
        arguments = ("light", model, *options.split(), *fog, "--background-color", "white")
        firefly(*arguments, "-o", script, "-o", folder / "view.png")
        view = next(line for line in script.read_text().splitlines() if line.startswith("set_view"))
        script.write_text(f"load {model}\n{RECIPE}{view}\n{commands}ray 1280, 960\npng {theirs / name}.png\n")
        a = cost(BIN / "firefly", *arguments, "-o", ours / f"{name}.png", runs=runs)
        b = cost("/usr/bin/python3", "-m", "pymol", "-cq", script, runs=runs)
        ratios.append((a.wall / b.wall, a.cpu / b.cpu))
        cells = (a.wall, b.wall, ratios[-1][0], a.cpu, b.cpu, ratios[-1][1])
        print_row(name, *(f"{cell:.2f}" for cell in cells))
    wall, cpu = column_means(ratios)
    print_row("Geometric mean", "", "", f"**{wall:.2f}**", "", "", f"**{cpu:.2f}**")


def write_assembly(path: Path, copies: int) -> Path:
    """The first of a capsid's 60 operators, and then those of a second capsid beside it."""
    lines = (data_folder() / "molecules/2buk.pdb").read_text().splitlines()
    rows = [[float(word) for word in line.split()[4:]] for line in lines if line.startswith("REMARK 350   BIOMT")]
    text = ["REMARK 350 BIOMOLECULE: 1", "REMARK 350 APPLY THE FOLLOWING TO CHAINS: A"]
    for i in range(3 * copies):
        x, y, z, shift = rows[i % len(rows)]
        shift += 200 * (i // len(rows)) * (i % 3 == 0)
        text.append(f"REMARK 350   BIOMT{i % 3 + 1}{i // 3 + 1:4}{x:10.6f}{y:10.6f}{z:10.6f}{shift:15.5f}")
    path.write_text("\n".join(text + [line for line in lines if line.startswith(("HELIX", "SHEET", "ATOM"))]) + "\n")
    return path


def print_growth(folder: Path) -> None:
    styles = ("cartoon", "surface")
    columns = (f"{style.title()}: {unit}" for style in styles for unit in ("triangles", "CPU, s", "peak, MB"))
    print_heading("Growth with the atoms of an assembly", "Atoms", *columns)
    for copies in (7, 15, 30, 60, 120):
        model, cells = write_assembly(folder / "assembly.pdb", copies), []
        for style in styles:
            arguments = (model, "--assembly", 1, "--representation", style)
            counts = firefly("info", *arguments)["counts"]
            spent = cost(BIN / "firefly", "light", *arguments, "-o", folder / "assembly.png")
            cells += [f"{counts['triangles']:,}", f"{spent.cpu:.1f}", f"{spent.megabytes:.0f}"]
        print_row(f"{counts['atoms']:,}", *cells)
