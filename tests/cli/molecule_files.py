"""Peptides of known shape, and the molecular and VTK formats' small fixtures."""

import base64
import struct
import zlib

import numpy as np
from support import SQUARE

HELIX, STRAND, LOOP = (-57, -47), (-139, 135), (-75, 150)  # phi and psi


def placed(a, b, c, length, angle, torsion):
    along = (c - b) / np.linalg.norm(c - b)
    normal = np.cross(b - a, along) / np.linalg.norm(np.cross(b - a, along))
    angle, torsion = np.radians([angle, torsion])
    aside = np.cos(torsion) * np.cross(normal, along) + np.sin(torsion) * normal
    return c + length * (np.sin(angle) * aside - np.cos(angle) * along)


def peptide(angles):
    """Polyalanine with ideal bonds, as (residue's number, atom's name, place)."""
    n, ca, c = np.array([[0, 0, 0], [1.458, 0, 0], [1.967, 1.438, 0]])
    atoms = []
    for i, (_, psi) in enumerate(angles):
        places = n, ca, c, placed(n, ca, c, 1.231, 120.8, psi + 180), placed(c, n, ca, 1.53, 110.5, -122.5)
        atoms += [(i + 1, *pair) for pair in zip(("N", "CA", "C", "O", "CB"), places, strict=True)]
        n = placed(n, ca, c, 1.329, 116.2, psi)
        ca = placed(ca, c, n, 1.458, 121.7, 180)
        c = placed(c, n, ca, 1.525, 109.5, angles[min(i + 1, len(angles) - 1)][0])
    return atoms


def alphas(atoms):
    return np.array([place for _, name, place in atoms if name == "CA"])


def pdb(atoms, residue="ALA", chain="A", b_factor=lambda number: 0, record="ATOM"):
    return "".join(
        f"{record:6}{i + 1:5}  {name:3} {residue:>3} {chain}{number:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00"
        f"{b_factor(number):6.2f}           {name[0]}\n"
        for i, (number, name, (x, y, z)) in enumerate(atoms)
    )


def gro(atoms, residue="ALA", digits=3, velocities="", box="   5.0 5.0 5.0\n"):
    lines = (
        f"{number:5}{residue:5}{name:>5}{i + 1:5}" + "".join(f"{x / 10:{digits + 5}.{digits}f}" for x in place)
        for i, (number, name, place) in enumerate(atoms)
    )
    return f"title, t= 0.0\n{len(atoms):5}\n" + "".join(line + velocities + "\n" for line in lines) + box


def pqr(atoms, chain="", charge=lambda name: 0.1):
    return "".join(
        f"ATOM  {i + 1:5} {name:4} ALA {chain:1}{number:4}    {x:8.3f}{y:8.3f}{z:8.3f} {charge(name):7.4f} 1.7000\n"
        for i, (number, name, (x, y, z)) in enumerate(atoms)
    )


MOL2 = """# a comment
@<TRIPOS>MOLECULE
first
 3 2 1 0 0
SMALL
USER_CHARGES

@<TRIPOS>ATOM
  7 O1  -1.2 0 0 O.2  1 LIG1 -0.5
  3 CA   0.0 0 0 C.2  1 LIG1  0.6
  9 CL1  1.8 0 0 Cl   1 LIG1 -0.1
@<TRIPOS>BOND
  1 7 3 2
  2 3 9 1
"""

# A square, whose left corners have the value 0 and whose right corners have 10.
ARRAYS = {
    "heat": [0, 10, 10, 0],
    "zone": [1, 2],
    "points": SQUARE.ravel(),
    "corners": [0, 1, 2, 0, 2, 3],
    "ends": [3, 6],
}


def vtk(binary=False, version=3):
    def numbers(values, kind):
        return (np.array(values, ">" + kind).tobytes() if binary else " ".join(map(str, values)).encode()) + b"\n"

    cells = b"POLYGONS 2 8\n" + numbers([3, 0, 1, 2, 3, 0, 2, 3], "i4")
    if version == 5:
        cells = b"POLYGONS 3 6\nOFFSETS vtktypeint64\n" + numbers([0, 3, 6], "i8")
        cells += b"CONNECTIVITY vtktypeint64\n" + numbers(ARRAYS["corners"], "i8")
    return b"".join(
        [
            f"# vtk DataFile Version {version}.1\n\n{'BINARY' if binary else 'ASCII'}\nDATASET POLYDATA\n".encode(),
            b"POINTS 4 float\n" + numbers(ARRAYS["points"], "f4"),
            b"METADATA\nINFORMATION 0\n\n" + cells,
            b"CELL_DATA 2\nFIELD FieldData 2\nflags 1 2 bit\n" + (b"\x80\n" if binary else b"1 0\n"),
            b"zone 1 2 int\n" + numbers(ARRAYS["zone"], "i4"),
            b"POINT_DATA 4\nSCALARS heat double\nLOOKUP_TABLE default\n" + numbers(ARRAYS["heat"], "f8"),
        ]
    )


def vtp(form="ascii", compressed=False, header="I", order="<"):
    """The form is ascii, binary, or for appended data base64 or raw."""
    appended = b""

    def array(key, name, kind, more=""):
        nonlocal appended
        tag = f'<DataArray Name="{name}" type="{"Float32" if kind == "f4" else "Int32"}" {more} '
        data = np.array(ARRAYS[key], order + kind).tobytes()
        body = zlib.compress(data) if compressed else data
        sizes = (1, 32768, len(data), len(body)) if compressed else (len(data),)
        parts = struct.pack(order + header * len(sizes), *sizes), body
        encoded = b"".join(map(base64.b64encode, parts if compressed else [b"".join(parts)]))
        if form in ("ascii", "binary"):
            text = " ".join(map(str, ARRAYS[key])) if form == "ascii" else encoded.decode()
            return f'{tag}format="{form}">\n{text}\n</DataArray>'
        offset = len(appended)
        appended += b"".join(parts) if form == "raw" else encoded
        return f'{tag}format="appended" offset="{offset}"/>'

    three = 'NumberOfComponents="3"'
    text = (
        f'<?xml version="1.0"?>\n<VTKFile type="PolyData" byte_order="{"Little" if order == "<" else "Big"}Endian" '
        f'header_type="UInt{32 if header == "I" else 64}"' + ' compressor="vtkZLibDataCompressor"' * compressed + ">"
        f'<PolyData><Piece NumberOfPoints="4" NumberOfPolys="2"><PointData>{array("heat", "heat", "f4")}</PointData>'
        f"<CellData>{array('zone', 'zone', 'i4')}</CellData><Points>{array('points', 'Points', 'f4', three)}</Points>"
        f"<Polys>{array('corners', 'connectivity', 'i4')}{array('ends', 'offsets', 'i4')}</Polys></Piece></PolyData>"
    )
    tail = f'<AppendedData encoding="{form}">\n_'.encode() + appended + b"\n</AppendedData>" if appended else b""
    return text.encode() + tail + b"</VTKFile>\n"
