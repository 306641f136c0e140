"""Writes volumes in several formats. Arrays have x first."""

import json
import struct
import zlib

import numpy as np

BOHR = 0.529177210903


def metaimage(data, fields="", data_file="LOCAL", packed=False, order="<"):
    body = data.astype(order + "i2").tobytes("F")
    header = (
        f"ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = {order == '>'}\n"
        f"CompressedData = {packed}\n{fields}\nDimSize = {' '.join(map(str, data.shape))}\n"
        f"ElementType = MET_SHORT\nElementDataFile = {data_file}\n"
    )
    return header.encode() + ((zlib.compress(body) if packed else body) if data_file == "LOCAL" else b"")


def ccp4(data, cell=None, samples=None, start=(0, 0, 0), axes=(0, 1, 2), group=1, origin=(0, 0, 0), kind="<f4"):
    """`start` is along x, y and z. `axes` says which of those the columns, rows and sections follow."""
    order, stored, header = kind[0], data.transpose(axes), bytearray(1024)
    mode = {"i1": 0, "u1": 0, "i2": 1, "f4": 2, "u2": 6}[kind[1:]]
    struct.pack_into(order + "10i", header, 0, *stored.shape, mode, *np.take(start, axes), *(samples or data.shape))
    struct.pack_into(order + "6f3i", header, 40, *(cell or (*data.shape, 90, 90, 90)), *np.add(axes, 1))
    struct.pack_into(order + "3fi", header, 76, data.min(), data.max(), data.mean(), group)
    struct.pack_into(order + "3f4s4s", header, 196, *origin, b"MAP ", b"DA\0\0" if order == "<" else b"\x11\x11\0\0")
    return bytes(header) + stored.astype(kind).tobytes("F")


def cube(data, atoms=(), step=1.0, origin=(0, 0, 0), orbitals=0):
    """Lengths are in angstroms, and are written in bohrs. Further orbitals are zero."""
    rows = [[-len(atoms) if orbitals else len(atoms), *np.divide(origin, BOHR)]]
    rows += [[side, *np.eye(3)[axis] * step / BOHR] for axis, side in enumerate(data.shape)]
    rows += [[element, element, *np.divide(place, BOHR)] for element, place in atoms]
    rows += [[orbitals, *range(orbitals)]] if orbitals else []
    values = np.stack([data] + [0 * data] * (orbitals - 1), -1).ravel()
    lines = [
        "".join(f"{value:12.5E}" if value < 0 else f" {value:.5E}" for value in row) for row in values.reshape(-1, 4)
    ]
    return "\n".join(["title", "", *(" ".join(map(str, row)) for row in rows), *lines, ""]).encode()


def dicom_slice(pixels, position, number, series=1, patient="Doe^Jane"):
    """An axial CT slice, whose stated thickness is not the slices' spacing."""

    def element(group, tag, kind, value):
        value = struct.pack("<H", value) if kind == "US" else value if isinstance(value, bytes) else str(value).encode()
        value += (b"\0" if kind == "UI" else b" ") * (len(value) % 2)
        size = struct.pack("<2xI" if kind == "OW" else "<H", len(value))
        return struct.pack("<2H2s", group, tag, kind.encode()) + size + value

    syntax = element(2, 0x10, "UI", "1.2.840.10008.1.2.1")
    elements = [
        (2, 0, "UL", struct.pack("<I", len(syntax))),
        (8, 0x08, "CS", "ORIGINAL\\PRIMARY"),
        (8, 0x18, "UI", f"1.2.3.{series}.{number}"),
        (8, 0x60, "CS", "CT"),
        (8, 0x103E, "LO", patient),
        (0x10, 0x10, "PN", patient),
        (0x10, 0x20, "LO", patient),
        (0x18, 0x50, "DS", 0.2),
        (0x20, 0x0E, "UI", f"1.2.3.{series}"),
        (0x20, 0x11, "IS", series),
        (0x20, 0x13, "IS", number),
        (0x20, 0x32, "DS", "\\".join(map(str, position))),
        (0x20, 0x37, "DS", "1\\0\\0\\0\\1\\0"),
        (0x28, 0x02, "US", 1),
        (0x28, 0x04, "CS", "MONOCHROME2"),
        (0x28, 0x10, "US", pixels.shape[1]),
        (0x28, 0x11, "US", pixels.shape[0]),
        (0x28, 0x30, "DS", "1\\1"),
        (0x28, 0x100, "US", 16),
        (0x28, 0x101, "US", 16),
        (0x28, 0x103, "US", 1),
        (0x7FE0, 0x10, "OW", pixels.astype("<i2").tobytes("F")),
    ]
    first, *rest = (element(*fields) for fields in elements)
    return bytes(128) + b"DICM" + first + syntax + b"".join(rest)


def glb_primitives(glb):
    """The document, and each primitive's triangles as an array of corners, in the file's units."""
    length = struct.unpack_from("<I", glb, 12)[0]
    root = json.loads(glb[20 : 20 + length])

    def read(number, kind, width):
        accessor = root["accessors"][number]
        start = 28 + length + root["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        return np.frombuffer(glb, kind, width * accessor["count"], start).reshape(-1, 3)

    primitives = [primitive for mesh in root["meshes"] for primitive in mesh["primitives"]]
    return root, [read(p["attributes"]["POSITION"], "<f4", 3)[read(p["indices"], "<u4", 1)] for p in primitives]


def enclosed_volume(triangles):
    return np.linalg.det(np.concatenate(triangles).astype(float)).sum() / 6
