"""Writes each fuzz target's first inputs, from the command-line tests' fixtures: seeds.py FOLDER."""

import sys
from pathlib import Path

from gltf_builder import Gltf, paint
from molecule_files import HELIX, pdb, peptide, vtk, vtp
from support import CUBE_POINTS, QUADRANTS, SQUARE
from test_damage import samples
from test_files import STORED


def full_gltf():
    gltf = Gltf()
    texture = gltf.texture(QUADRANTS, extensions={"KHR_texture_transform": {"rotation": 1}})
    attributes = {"JOINTS_0": gltf.accessor([[0] * 4] * 4, "uint8"), "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0]] * 4)}
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}
    mesh = gltf.card(
        paint(baseColorTexture=texture), attributes, targets=[{"POSITION": gltf.accessor(SQUARE, sparse=sparse)}]
    )
    skin = gltf.add(
        "skins", joints=[gltf.node(camera=gltf.add("cameras"))], inverseBindMatrices=gltf.accessor([[1] * 16])
    )
    gltf.animate(gltf.node(mesh=mesh, skin=skin), "weights", [0, 1], [0, 1, 0, 0, 1, 0], interpolation="CUBICSPLINE")
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": gltf.accessor(SQUARE)}}}
    cloud, strip = (gltf.mesh({"POSITION": gltf.accessor(CUBE_POINTS)}, mode=mode) for mode in (0, 5))
    gltf.node(mesh=cloud, children=[gltf.node(False, mesh=strip, extensions=copies)])
    return gltf


def main():
    files = samples()
    seeds = {
        kind: [files[kind]] for kind in ("obj", "ply", "stl", "xyz", "mha", "cube", "ccp4", "gro", "pqr", "mol2")
    } | {
        "glb": [files["glb"], files["gltf"], full_gltf().binary(), full_gltf().text().encode()],
        "sdf": [files["sdf"], files["mol"] + b"$$$$\n" + files["sdf"]],
        "pdb": [pdb(peptide([HELIX] * 8), b_factor=float).encode()],
        "vtk": [vtk(binary, version) for binary in (False, True) for version in (3, 5)],
        "vtp": [vtp(form, compressed) for form in ("ascii", "binary", "base64", "raw") for compressed in (False, True)],
        "rig": [(STORED / "rig-1.json").read_bytes()],
        "goal": [(STORED / f"goal-{version}.json").read_bytes() for version in (1, 3)],
        "formula": [
            b"xi * avg_I(min_P(abs(variance - 2e-2))) + max_P(-ramp(light.x, 0, 1)^2 / avg_I(shape * contrast))"
        ],
    }
    seeds["xyz"].append(b"x,y,z\n1,2,3,255,0,0\n4,5,6,0,9,0\n")
    for target, inputs in seeds.items():
        folder = Path(sys.argv[1], target, "corpus")
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content)


main()
