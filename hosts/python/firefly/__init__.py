"""Places lights so that people can see shape.

rig = firefly.solve(firefly.Mesh(points, triangles), firefly.Camera((0, 0, 4), (0, 0, 0)))
firefly.light(plotter)
"""

from typing import TYPE_CHECKING, Any

from ._library import FireflyError, names
from .lighting import Director, Rig, Stage, analyze, solve
from .things import Actor, Camera, Light, Look, Material, Mesh, Spheres

if TYPE_CHECKING:
    from .vtk import Lighting

__all__ = [
    "Actor",
    "Camera",
    "Director",
    "FireflyError",
    "Light",
    "Look",
    "Material",
    "Mesh",
    "Rig",
    "Spheres",
    "Stage",
    "analyze",
    "light",
    "names",
    "solve",
]


def light(renderer: Any, goal: str = "reveal", **options: Any) -> "Lighting":
    """Lights a vtkRenderer or a PyVista plotter, and follows its camera. See firefly.vtk.Lighting for the options."""
    from .vtk import Lighting

    return Lighting(renderer, goal, **options)
