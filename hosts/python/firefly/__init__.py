"""Places lights so that people can see shape.

firefly.render("skull.obj").save("skull.png")
rig = firefly.solve(firefly.Mesh(points, triangles), firefly.Camera((0, 0, 4), (0, 0, 0)))
firefly.light(plotter)
"""

from typing import TYPE_CHECKING, Any

from ._library import FireflyError, names
from ._render import render
from .lighting import Director, Stage, analyze, solve
from .picture import Loop, Picture
from .program import FireflyWarning
from .rig import Rig
from .things import Actor, Camera, Light, Lines, Look, Material, Mesh, Spheres, Volume

if TYPE_CHECKING:
    from .vtk import Lighting

__all__ = [
    "Actor",
    "Camera",
    "Director",
    "FireflyError",
    "FireflyWarning",
    "Light",
    "Lines",
    "Look",
    "Loop",
    "Material",
    "Mesh",
    "Picture",
    "Rig",
    "Spheres",
    "Stage",
    "Volume",
    "analyze",
    "light",
    "names",
    "render",
    "solve",
]


def light(renderer: Any, goal: str = "reveal", **options: Any) -> "Lighting":
    """Lights a vtkRenderer or a PyVista plotter, and follows its camera. See firefly.vtk.Lighting for the options."""
    from .vtk import Lighting

    return Lighting(renderer, goal, **options)
