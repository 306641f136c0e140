"""Written by hosts/generate_options.py from options.c."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from .photo import Photo as Pixels
from .picture import Picture, draw
from .rig import Rig
from .things import Camera, Vector

File = str | os.PathLike[str]
Photo = File | Pixels
Color = str | Vector
Level = str | float


def render(
    source: Any = None,
    *,
    moving: bool = False,
    camera: Camera | None = None,
    output: File | Sequence[File] | None = None,
    for_: Literal["three", "blender", "unity", "godot"] | None = None,
    report: File | None = None,
    plot: File | None = None,
    threads: int | None = None,
    goal: File | None = None,
    energy: str | None = None,
    set: str | Sequence[str] | Mapping[Any, str | float] | None = None,
    rig: File | Rig | None = None,
    pin: str | Sequence[str] | Mapping[Any, Vector] | None = None,
    scene_lights: Literal["keep", "off"] | None = None,
    environment: File | None = None,
    spot: Vector | None = None,
    exposure: float | None = None,
    tone: str | None = None,
    seed: int | None = None,
    iterations: int | None = None,
    exact: bool = False,
    device: Literal["cpu", "gpu"] | None = None,
    match: Photo | None = None,
    method: Literal["fit", "paper"] | None = None,
    blend: float | None = None,
    photo_mask: Photo | None = None,
    photo_box: Vector | None = None,
    up: str | Vector | None = None,
    units: str | Sequence[str] | Mapping[Any, str] | None = None,
    clay: bool = False,
    keep_all: bool = False,
    focus: str | int | Sequence[str | int] | None = None,
    within: float | None = None,
    hide: str | int | Sequence[str | int] | None = None,
    color: Color | str | Sequence[str] | Mapping[Any, Color] | None = None,
    legend: bool = False,
    representation: str | Sequence[str] | Mapping[Any, str | Sequence[str]] | None = None,
    variant: str | int | None = None,
    assembly: str | int | None = None,
    molecule: str | int | None = None,
    iso: Level | Sequence[Level] | str | Sequence[str] | Mapping[Any, Level | Sequence[Level]] | None = None,
    label: str | int | Sequence[str | int] | None = None,
    together: bool = False,
    opacity: float | str | Sequence[str] | Mapping[Any, float] | None = None,
    clip: str | None = None,
    texture_base_color: Photo | None = None,
    texture_normal: Photo | None = None,
    animation: str | int | None = None,
    animation_time: float | None = None,
    resolution: Sequence[int] | None = None,
    view: str | int | Sequence[str | int] | None = None,
    same_scale: bool = False,
    camera_position: Vector | None = None,
    camera_focal_point: Vector | None = None,
    camera_direction: Vector | None = None,
    camera_view_up: Vector | None = None,
    camera_view_angle: float | None = None,
    camera_azimuth_angle: float | None = None,
    camera_elevation_angle: float | None = None,
    camera_roll_angle: float | None = None,
    camera_zoom_factor: float | None = None,
    camera_index: int | None = None,
    camera_orthographic: bool = False,
    background_color: Color | None = None,
    no_background: bool = False,
    floor: Literal["shadow", "none"] | None = None,
    outline: bool = False,
    depth_cue: bool = False,
    scale_bar: bool = False,
    dpi: float | None = None,
    bit_depth: int | None = None,
    duration: float | None = None,
    frame_rate: float | None = None,
    frames: int | None = None,
    orbit: bool = False,
    rock: float | None = None,
    tail: int | None = None,
    path_map: bool = False,
) -> Picture:
    """Lights a model and draws it. Returns a Picture; or a Loop, if the light, the camera or the model moves.

    source: a path; (points, triangles); an array of points or of voxels; Mesh, Spheres, Lines or Volume; an object of
        PyVista, VTK, trimesh or nibabel; or a list or dict of these, for one picture of them all
    moving: the key light flies a closed path
    camera: the view; one is searched for if it is not given
    output: png, jpg, tif, webp, gif, mp4, json, glb, gltf, hdr or pml; {model}, {variant} and {frame} expand
    for_: the tool that a glTF is for: its units, limits and tone curve (three)
    report: write the results as JSON
    plot: draw the energy after each iteration, as svg or a picture
    threads: how many to use (one for each core)
    goal: what to aim for (reveal); see firefly goals. all draws a sheet of each
    energy: aim for the least of this formula
    set: a setting of the goal or rig, or a stage's style or mood
    rig: apply a saved rig instead of searching
    pin: fix key, fill or back, in degrees from the camera
    scene_lights: count or drop the file's own lights (off)
    environment: turn and expose this hdr or exr panorama, and add what it lacks
    spot: attend to this circle, from the top left: in pixels, or all from 0 to 1
    exposure: brighter or darker, for any goal or rig (0)
    tone: faithful (the default), neutral (for textures), figure (for clay), srgb, filmic, display, agx, agx-three,
        aces, aces-1 or aces-2
    seed: of the search (1)
    iterations: ensembles to try; 0 keeps the starting rig
    exact: search to convergence, with exact rays for every candidate
    device: where to score candidates and draw (cpu)
    match: aim for the light in this picture
    method: how to read and match it (fit)
    blend: from the file's own lighting (0) to the example's (1); 0.5 if it has lights
    photo_mask: a picture that is white, or opaque, on the photo's subject
    photo_box: where the subject is: in pixels from the top left, or all from 0 to 1
    up: the file's up, such as +Z or -Y
    units: of files that state none, such as mm; a file's name, or a length such as 0.25mm, overrules what is stated
    clay: matte white on everything
    keep_all: count strays, backdrops, hidden meshes and solvent as the subject too
    focus: frame and light this object, chain, residue or ligand
    within: light all within this distance of the focus too
    hide: leave this out
    color: a name, #rrggbb or R,G,B from 0 to 1; or by element, plddt, b-factor, rainbow, secondary, charge, radius,
        height or a field
    legend: draw the key to colours that stand for values
    representation: spheres, ball-and-stick, sticks, cartoon or surface
    variant: a glTF's set of materials, as info lists them; or all. Each is lit in turn
    assembly: build a biological assembly, such as 1
    molecule: one of the molecules in a file, by name or number
    iso: a volume's surface: a number, 1.5sigma, skin, muscle or bone (automatic)
    label: draw only this of a label map: a name, a number, 10-20 or rib_*
    together: all the files in one picture; a file's name selects its parts
    opacity: from 0 to 1; what is seen through it is lit
    clip: cut at sagittal, coronal, axial, x, y or z
    texture_base_color: a loose colour map
    texture_normal: a loose normal map
    animation: pose with this clip; a film plays it, while the lights adapt
    animation_time: hold the clip at this moment
    resolution: in pixels (light 1280,960; fly 960,720; stage 640,360; score 512,512)
    view: front, back, left, right, top, bottom, anterior, posterior, superior or inferior; a list, or all, makes a
        plate
    same_scale: one scale whatever the view, and for all the models
    camera_position: where the camera is
    camera_focal_point: what it looks at
    camera_direction: which way it looks
    camera_view_up: which way is up in the picture
    camera_view_angle: from top to bottom (30)
    camera_azimuth_angle: turn the camera to the right
    camera_elevation_angle: turn the camera upwards
    camera_roll_angle: turn the picture anticlockwise
    camera_zoom_factor: magnify
    camera_index: one of the file's cameras, from 0; -1 for none
    camera_orthographic: no perspective
    background_color: behind the model (default: near-black, or white behind a dark outline)
    no_background: transparent instead
    floor: a soft shadow under the subject, in alpha too (as the goal says)
    outline: draw a line wherever one surface passes in front of another
    depth_cue: fade what is far into the background
    scale_bar: draw a bar in true units; the view is then orthographic
    dpi: for print; also makes a PNG 16-bit, and a plate 180 mm wide
    bit_depth: of PNG (8) and TIFF (16)
    duration: of one loop (6), or of a stage (its own)
    frame_rate: frames a second (30; stage 24)
    frames: in exactly one loop
    orbit: take the camera once round in each loop, while the lights adapt
    rock: or swing it to and fro, this far from end to end
    tail: frames of tail behind the light; 0 hides its marker too
    path_map: show the light's path on a map in the corner
    """
    options = dict(locals())
    return draw(options.pop("source"), options.pop("moving"), options.pop("camera"), options)
