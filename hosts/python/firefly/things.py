"""What goes in and what comes out. Colours are linear RGB, and the world is right-handed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from numpy.typing import ArrayLike

Vector = Sequence[float]
Fields = Mapping[str, ArrayLike]  # a number for each point or face; a vector counts by its length


@dataclass(frozen=True)
class Material:
    """glTF's metallic-roughness model."""

    color: Vector = (0.8, 0.8, 0.8)
    metallic: float = 0
    roughness: float = 0.6
    specular: float = 1
    clearcoat: float = 0  # these count for a mesh
    clearcoat_roughness: float = 0
    transmission: float = 0
    opacity: float = 1  # below 1, the mesh is a veil
    emission: Vector = (0, 0, 0)  # from here on, they count for a picture
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"  # for the alpha of a texture or of colours
    alpha_cutoff: float = 0.5


# A shape's material unless it is given one. A picture then shows it as it does a file that has none.
PLAIN = Material()


@dataclass
class Mesh:
    """Scenery hides and shadows the subject, but is not lit for its own sake."""

    points: ArrayLike  # n x 3
    triangles: ArrayLike  # m x 3; or convex polygons, such as m x 4
    normals: ArrayLike | None = None
    colors: ArrayLike | None = None  # n x 3 or 4, times the material's: linear floats, or 8-bit sRGB
    uvs: ArrayLike | None = None  # n x 2, with v running down
    texture: ArrayLike | None = None  # height x width x 4, 8-bit sRGB
    transform: ArrayLike | None = None  # 4 x 4
    material: Material = PLAIN
    is_scenery: bool = False
    is_glass: bool = False  # lights keep clear of it, but it neither hides nor shadows anything
    name: str | None = None  # for focus=, hide= and the like
    face_colors: ArrayLike | None = None  # one for each face, in place of `colors`
    fields: Fields = field(default_factory=dict)  # for color=
    face_fields: Fields = field(default_factory=dict)
    maps: Mapping[str, ArrayLike] = field(default_factory=dict)  # normal, metallic_roughness, emission, occlusion


@dataclass
class Spheres:
    """With no radii, they are a cloud of points, which a picture draws as a surface."""

    centers: ArrayLike
    radii: ArrayLike | None = None
    colors: ArrayLike | None = None
    material: Material = PLAIN
    is_scenery: bool = False
    name: str | None = None
    fields: Fields = field(default_factory=dict)
    transform: ArrayLike | None = None


@dataclass
class Lines:
    """A picture draws them as thin tubes. They take no part in `solve` or in live light."""

    points: ArrayLike
    segments: ArrayLike  # m x 2
    colors: ArrayLike | None = None
    material: Material = PLAIN
    is_scenery: bool = False
    name: str | None = None
    fields: Fields = field(default_factory=dict)
    transform: ArrayLike | None = None


@dataclass
class Volume:
    """A scan, a label map or a field, for a picture."""

    voxels: ArrayLike  # indexed by x, y and z; and for colours, by 3 or 4 channels
    affine: ArrayLike | None = None  # 4 x 4, from indices to places
    name: str | None = None


Shape = Mesh | Spheres | Lines
SHAPES = Mesh, Spheres, Lines


@dataclass(frozen=True)
class Camera:
    position: Vector
    target: Vector
    up: Vector = (0, 1, 0)
    fov_y_degrees: float = 30  # an orthographic view is as tall as this spans at the target
    aspect: float = 1
    orthographic: bool = False
    spot: Vector | None = None  # the soft mask: across and down from 0 to 1, and its radius in picture heights


@dataclass(frozen=True)
class Light:
    """For the host "firefly", a white surface that faces it shows color * intensity, over the squared distance unless
    it is directional or ambient. The scene's own lamps need only the members down to `shadows`."""

    type: str = "point"
    position: Vector = (0, 0, 0)
    direction: Vector = (0, -1, 0)  # in which it shines
    color: Vector = (1, 1, 1)
    intensity: float = 1
    range: float = math.inf
    inner_degrees: float = 0
    outer_degrees: float = 45
    shadows: float = 1  # their strength
    size_degrees: float = 0  # half its width, as the subject sees it
    radius: float = 0
    distance: float = 0
    area: str = "box"
    half_width: Vector = (0, 0, 0)
    half_height: Vector = (0, 0, 0)
    is_on_cast: bool = True
    is_on_level: bool = True
    id: int = 0
    role: str = "extra"
    feather: float = 0  # a studio's, as in a rig file
    grade: float = 0
    opacity: float = 0
    above: float = 0
    below: float = 0
    has_panorama: bool = False  # half_width and half_height are then its own X and Y; see Rig.panorama


@dataclass(frozen=True)
class Actor:
    """A character on a stage. The most important is the focus."""

    head: Vector
    facing: Vector = (0, 0, 1)
    head_radius: float = 0.11
    height: float = 1.75
    importance: float = 1
    skin: Vector = (0.45, 0.3, 0.22)
    body_albedo: float = 0.25
    exposure: float = 0  # stops added to its own light


@dataclass(frozen=True)
class Look:
    to_light: Vector  # right, up, and towards the camera
    key_to_fill: float
    confidence: float
