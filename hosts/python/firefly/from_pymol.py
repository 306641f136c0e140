"""What PyMOL shows, as shapes in the frame of its camera.

Its export for POV-Ray has the very triangles, cylinders and spheres that `ray` draws, for every representation.
"""

import re
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pymol import cmd

from .arrays import to_linear, to_shown
from .things import Camera, Material, Mesh, Spheres

Doubles = NDArray[np.float64]

ONLY_NUMBERS = bytes(code if chr(code) in "0123456789.-" else 32 for code in range(256))
FOCUS_REACH = 4  # angstroms, from a surface or a ribbon to its nearest atom
MIXED_COLORS = 0.25  # the difference in a channel between the corners of a triangle
FOG_CELLS = 48  # along a side of the picture
MOST_CELLS = 200  # along a side of the grid that finds that atom


def rows_of(statements: list[bytes], width: int) -> Doubles:
    """The numbers in each."""
    text = b" ".join(statements).replace(b"nan", b"0").replace(b"inf", b"0").translate(ONLY_NUMBERS)
    return np.fromstring(text, sep=" ").reshape(-1, width) if statements else np.zeros((0, width))


def material_of(opacity: float = 1) -> Material:
    """PyMOL's highlight is Blinn's, of power n, which is as wide as GGX's of a^2 = 2 / (n + 2)."""
    strength, power = cmd.get_setting_float("specular"), cmd.get_setting_float("shininess")
    strength = cmd.get_setting_float("specular_intensity") if strength == 1 else strength
    roughness = (2 / (max(power, 1) + 2)) ** 0.25
    return Material((1, 1, 1), 0, roughness, min(max(2 * strength, 0), 1), opacity=opacity)


def colors_of(shown: Doubles) -> Doubles:
    return to_linear(shown.reshape(-1, 3).clip(0, 1))


def triangles_of(corners: Doubles, normals: Doubles, shown: Doubles, opacity: float = 1) -> Mesh:
    """PyMOL blends colours as they are shown. In linear light a blend is paler, so a triangle of several is split."""
    values = np.concatenate([x.reshape(-1, 3, 3) for x in (corners, normals, shown)], 2)
    is_mixed = np.ptp(values[..., 6:], axis=1).max(1) > MIXED_COLORS
    mixed = values[is_mixed]
    quarters = np.concatenate([mixed, (mixed + np.roll(mixed, -1, 1)) / 2], 1)[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]]
    points, normals, shown = np.hsplit(np.concatenate([x.reshape(-1, 9) for x in (values[~is_mixed], quarters)]), 3)
    return Mesh(points, np.arange(len(points)).reshape(-1, 3), normals, colors_of(shown), material=material_of(opacity))


def meshes_of(statements: list[bytes]) -> list[Mesh]:
    """Each is one triangle: lists of corners, normals and colours, each after its length of 3."""
    solid = rows_of([x for x in statements if b"transmit" not in x], 30)
    clear = rows_of([x for x in statements if b"transmit" in x], 33)
    meshes = [triangles_of(solid[:, 1:10], solid[:, 11:20], solid[:, 21:])] if len(solid) else []
    for transparency in np.unique(levels := clear[:, 24].round(2)):
        rows = clear[levels == transparency]
        shown = rows[:, 21:].reshape(-1, 4)[:, :3]
        meshes += [triangles_of(rows[:, 1:10], rows[:, 11:20], shown, 1 - transparency)] * int(transparency < 1)
    return meshes


def tubes_of(rows: Doubles, is_capped: bool) -> Mesh:
    """Each row is two ends, a radius and a colour."""
    sides = 20 if len(rows) < 5000 else 10 if len(rows) < 50000 else 5
    ends, radii = rows[:, :6].reshape(-1, 2, 1, 3), rows[:, 6].reshape(-1, 1, 1, 1)
    axes = rows[:, 3:6] - rows[:, :3]
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    across = np.cross(axes, np.eye(3)[np.abs(axes).argmin(1)])
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    ring = across[:, None] * np.cos(angles) + np.cross(axes, across)[:, None] * np.sin(angles)
    normals = np.stack([ring, ring], 1)
    points = ends + radii * normals
    here, after = np.arange(sides), np.roll(np.arange(sides), -1)
    faces = [np.column_stack([here, after, after + sides]), np.column_stack([here, after + sides, here + sides])]
    if is_capped:
        outwards = np.broadcast_to(np.stack([-axes, axes], 1)[:, :, None], normals.shape)
        points, normals = np.concatenate([points, points], 1), np.concatenate([normals, outwards], 1)
        fan = np.column_stack([0 * here, here, after])[1:-1]
        faces += [fan[:, ::-1] + 2 * sides, fan + 3 * sides]
    size = points[0].size // 3
    triangles = (np.concatenate(faces) + size * np.arange(len(rows)).reshape(-1, 1, 1)).reshape(-1, 3)
    colors = colors_of(rows[:, 7:]).repeat(size, 0)
    return Mesh(points.reshape(-1, 3), triangles, normals.reshape(-1, 3), colors, material=material_of())


def all_shapes() -> list[Mesh | Spheres]:
    cmd.feedback("push")
    try:
        cmd.feedback("disable", "ray", "everything")
        text = cmd.get_povray()[1].encode()
    finally:
        cmd.feedback("pop")
    shapes: list[Mesh | Spheres] = [*meshes_of([x.partition(b"face_indices")[0] for x in text.split(b"mesh2")[1:]])]
    cylinders = re.findall(rb"cylinder\{[^}]*", text)
    for is_capped in (False, True):
        rows = rows_of([x for x in cylinders if (b"open" not in x) == is_capped], 10)
        rows = rows[(rows[:, :3] != rows[:, 3:6]).any(1) & (rows[:, 6] > 0)]
        shapes += [tubes_of(rows, is_capped)] if len(rows) else []
    rows = rows_of(re.findall(rb"sphere\{[^}]*", text), 7)
    rows = rows[np.unique(rows[:, :4], axis=0, return_index=True)[1]]  # sticks that meet each bring their own cap
    rows = rows[rows[:, 3] > 0]
    return shapes + [Spheres(rows[:, :3], rows[:, 3], colors_of(rows[:, 4:]), material_of())] * bool(len(rows))


def middles_of(shape: Mesh | Spheres) -> Any:
    return (
        np.asarray(shape.centers)
        if isinstance(shape, Spheres)
        else np.asarray(shape.points)[np.asarray(shape.triangles)].mean(1)
    )


def subset(shape: Mesh | Spheres, is_kept: Any) -> list[Mesh | Spheres]:
    """Of its triangles or spheres."""
    if not is_kept.any():
        return []
    if isinstance(shape, Mesh):
        used, triangles = np.unique(np.asarray(shape.triangles)[is_kept], return_inverse=True)
        points, normals, colors = (np.asarray(x)[used] for x in (shape.points, shape.normals, shape.colors))
        return [replace(shape, points=points, triangles=triangles.reshape(-1, 3), normals=normals, colors=colors)]
    centers, radii, colors = (np.asarray(x)[is_kept] for x in (shape.centers, shape.radii, shape.colors))
    return [replace(shape, centers=centers, radii=radii, colors=colors)]


def atoms_of(selection: str) -> Any:
    view, places = np.array(cmd.get_view()), cmd.get_coords(f"visible and ({selection})", -1)
    return np.zeros((0, 3)) if places is None else (places - view[12:15]) @ view[:9].reshape(3, 3) + view[9:12]


def split_by_focus(shapes: list[Mesh | Spheres], selection: str) -> list[Mesh | Spheres]:
    """A piece is in the focus if its nearest atom is. Atoms mark a grid round them, the nearest cells last."""
    chosen, others = atoms_of(selection), atoms_of(f"not ({selection})")
    if not len(chosen):
        raise ValueError(f'no atom that is shown is in the focus "{selection}"')
    low, high = chosen.min(0) - 3 * FOCUS_REACH, chosen.max(0) + 3 * FOCUS_REACH
    cell = max((high - low).max() / MOST_CELLS, 0.5 if len(chosen) < 2000 else 1)
    others = others[((others > low + FOCUS_REACH + cell) & (others < high - FOCUS_REACH - cell)).all(1)]
    grid = np.zeros(((high - low) / cell).astype(int) + 2, bool)
    steps = range(-int(FOCUS_REACH / cell), int(FOCUS_REACH / cell) + 1)
    cells = [((atoms - low) / cell).astype(int) for atoms in (others, chosen)]
    for offset in sorted(product(steps, repeat=3), key=lambda step: -float(np.dot(step, step))):
        for is_chosen in (False, True) if np.dot(offset, offset) <= steps[-1] ** 2 else ():
            grid[tuple((cells[is_chosen] + offset).T)] = is_chosen
    parts = []
    for shape in shapes:
        is_in = grid[tuple(((middles_of(shape) - low) / cell).astype(int).clip(0, np.subtract(grid.shape, 1)).T)]
        parts += subset(shape, is_in) + subset(replace(shape, is_scenery=True), ~is_in)
    return parts


def clipped(mesh: Mesh, depth: float, side: int) -> Mesh:
    """Keeps what lies behind a depth, or with a side of -1 before it. As in PyMOL, the cut stays open."""
    values, triangles = np.hstack([mesh.points, mesh.normals, mesh.colors]), np.asarray(mesh.triangles)  # type: ignore[list-item]
    inside = side * (-values[:, 2] - depth)
    counts = (inside[triangles] > 0).sum(1)
    pieces = []
    for count, fan in ((1, [0, 3, 4]), (2, [3, 1, 2, 3, 2, 4])):
        crossed = triangles[counts == count]
        odd = ((inside[crossed] > 0) == (count == 1)).argmax(1)  # the corner that is alone on its side comes first
        turned = np.take_along_axis(crossed, (odd[:, None] + (0, 1, 2)) % 3, 1)
        corners, heights = values[turned], inside[turned][..., None]
        cuts = corners[:, :1] + (corners[:, 1:] - corners[:, :1]) * heights[:, :1] / (heights[:, :1] - heights[:, 1:])
        pieces.append(np.concatenate([corners, cuts], 1)[:, fan].reshape(-1, 9))
    added = len(values) + np.arange(sum(map(len, pieces))).reshape(-1, 3)
    points, normals, colors = np.hsplit(np.concatenate([values, *pieces]), 3)
    triangles = np.concatenate([triangles[counts == 3], added])
    return replace(mesh, points=points, triangles=triangles, normals=normals, colors=colors)


def read_scene(focus: str = "all") -> list[Mesh | Spheres]:
    """What lies between the clipping planes. A sphere is left whole, or left out, by its centre."""
    front, back = cmd.get_view()[15:17]
    shapes = []
    for shape in all_shapes():
        depths = -np.asarray(shape.centers if isinstance(shape, Spheres) else shape.points)[:, 2]
        is_within = (depths > front) & (depths < back)
        if is_within.all():
            shapes.append(shape)
        elif isinstance(shape, Spheres):
            shapes += subset(shape, is_within)
        else:
            rest = clipped(clipped(shape, front, 1), back, -1)
            shapes += subset(rest, np.ones(len(np.asarray(rest.triangles)), bool))
    if not shapes:
        raise ValueError("nothing is shown between the clipping planes")
    return shapes if focus == "all" else split_by_focus(shapes, focus)


def read_camera(aspect: float | None = None) -> Camera:
    width, height = cmd.get_viewport()
    angle, is_flat = cmd.get_setting_float("field_of_view"), bool(cmd.get_setting_boolean("orthoscopic"))
    return Camera((0, 0, 0), (0, 0, cmd.get_view()[11]), (0, 1, 0), angle, aspect or width / height, is_flat)


def read_background() -> list[float] | None:
    """As shown; or None, if it is not one colour or is left out of pictures."""
    if cmd.get_setting_int("ray_opaque_background") == 0 or cmd.get_setting_boolean("bg_gradient"):
        return None
    return list(cmd.get_color_tuple(cmd.get("bg_rgb")))


def fog_at(depths: Any) -> Any:
    """The share that it hides, which rises in a straight line to the back plane."""
    front, back = cmd.get_view()[15:17]
    start = front + cmd.get_setting_float("fog_start") * (back - front)
    density = cmd.get_setting_float("fog") * cmd.get_setting_boolean("depth_cue")
    return (density * (depths - start) / max(back - start, 1e-6)).clip(0, 1)


def in_fog(shape: Mesh | Spheres, background: list[float]) -> Mesh | Spheres:
    """With its colours faded towards the background. On a dark one, that is just what fog does."""
    hidden = fog_at(-(np.asarray(shape.points)[:, 2] if isinstance(shape, Mesh) else nearest_of(shape)))[:, None]
    return replace(shape, colors=to_linear(to_shown(np.asarray(shape.colors)) * (1 - hidden) + hidden * background))


def nearest_of(shape: Mesh | Spheres) -> Any:
    """The Z of each triangle, or of what the camera sees of each sphere."""
    return middles_of(shape)[:, 2] + (0.67 * np.asarray(shape.radii) if isinstance(shape, Spheres) else 0)


def read_fog(shapes: list[Mesh | Spheres], camera: Camera) -> float:
    """The mean share of the nearest surfaces that fog hides."""
    solid = [shape for shape in shapes if not shape.is_scenery and shape.material.opacity >= 0.5]
    places = np.concatenate([middles_of(shape) for shape in solid or shapes])
    depths = -np.concatenate([nearest_of(shape) for shape in solid or shapes])
    half = np.tan(np.radians(camera.fov_y_degrees / 2)) * (camera.target[2] if camera.orthographic else places[:, 2:])
    cells = np.floor((places[:, :2] / (-half * np.array([camera.aspect, 1])) + 1) * FOG_CELLS / 2).astype(int)
    is_seen, nearest = ((cells >= 0) & (cells < FOG_CELLS)).all(1), np.full((FOG_CELLS, FOG_CELLS), np.inf)
    np.minimum.at(nearest, tuple(cells[is_seen].T), depths[is_seen])
    return float(fog_at(nearest[nearest < np.inf]).mean()) if is_seen.any() else 0
