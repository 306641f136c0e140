"""VTK's and PyVista's actors, volumes and renderers, as shapes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonCore import reference, vtkDataArray
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkImageData
from vtkmodules.vtkFiltersCore import vtkFeatureEdges, vtkFlyingEdges3D
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter

from .arrays import to_linear
from .things import Camera, Material, Mesh, Shape, Volume
from .vtk_data import (
    VTK_FLOAT,
    blocks_of,
    filtered,
    matrix_of,
    numbers_of,
    points_of,
    shapes_of_data,
    shapes_of_surface,
    surface_of,
    volume_of,
)

VTK_FLAT, VTK_PBR = 0, 3
POINTS, WIREFRAME = 0, 1
GLYPH_SCALES, GLYPH_DIRECTIONS = 0, 3
COLOR_SETTINGS = """ScalarVisibility ScalarMode ColorMode LookupTable ScalarRange UseLookupTableScalarRange ArrayName
    ArrayId ArrayComponent ArrayAccessMode""".split()
PBR_MAPS = {"normal": "normalTex", "metallic_roughness": "materialTex"}
VOLUME_CELLS = 96  # along a side, of the surface that stands for a volume

AnyShape = TypeVar("AnyShape", bound=Shape)


def mapped_colors(mapper: Any, data: Any) -> tuple[Any, Any]:
    """What the mapper makes of the scalars, from 0 to 1: for each point, and for each cell. One at least is None."""
    from vtkmodules.vtkRenderingCore import vtkPolyDataMapper

    painter, on_cells = vtkPolyDataMapper(), reference(0)
    for name in COLOR_SETTINGS:  # ShallowCopy prints warnings, in VTK 9.1
        getattr(painter, f"Set{name}")(getattr(mapper, f"Get{name}")())
    painter.SetInputData(data)
    colors = numbers_of(painter.MapScalars(1.0, on_cells))
    if colors is None or int(on_cells) > 1:
        return None, None
    return (None, colors[:, :3] / 255) if int(on_cells) else (colors[:, :3] / 255, None)


def glyph_array(mapper: Any, data: Any, index: int, usual: Any) -> Any:
    name = mapper.GetInputArrayInformation(index).Get(vtkDataObject.FIELD_NAME())
    return numbers_of(data.GetPointData().GetArray(name) if name else usual)


def glyphs_of(mapper: Any, data: Any) -> Iterator[Shape]:
    """The first source at each point, scaled, and with its X along a direction."""
    count = data.GetNumberOfPoints()
    places = np.array([data.GetPoint(index) for index in range(count)]).reshape(-1, 1, 3)
    scales = glyph_array(mapper, data, GLYPH_SCALES, data.GetPointData().GetScalars())
    if scales is None or not (mapper.GetScaling() and mapper.GetScaleMode()):
        scales = np.ones((count, 1))
    else:
        scales = scales.reshape(count, -1)
        scales = scales if mapper.GetScaleMode() == 2 else np.linalg.norm(scales, axis=1, keepdims=True)
        low, high = mapper.GetRange()
        scales = (scales.clip(low, high) - low) / (high - low or 1) if mapper.GetClamping() else scales
    scales = scales * (mapper.GetScaleFactor() if mapper.GetScaling() else 1)
    ways = glyph_array(mapper, data, GLYPH_DIRECTIONS, data.GetPointData().GetVectors())
    turns = np.broadcast_to(np.eye(3), (count, 3, 3))
    if ways is not None and mapper.GetOrient() and mapper.GetOrientationMode() == 0:
        axes = ways + np.outer(np.linalg.norm(ways, axis=1) + 1e-30, (1, 1e-9, 0))  # half a turn about the bisector
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        turns = 2 * axes[:, :, None] * axes[:, None] - np.eye(3)
    colors = mapped_colors(mapper, data)[0]
    for glyph in shapes_of_surface(surface_of(mapper.GetSource(0)), None, None) if count else ():
        if isinstance(glyph, Mesh):
            corners = np.asarray(glyph.points)
            yield Mesh(
                (corners * scales[:, None] @ turns + places).reshape(-1, 3),
                (np.asarray(glyph.triangles) + len(corners) * np.arange(count).reshape(-1, 1, 1)).reshape(-1, 3),
                None if glyph.normals is None else (np.asarray(glyph.normals) @ turns).reshape(-1, 3),
                None if colors is None else colors.repeat(len(corners), 0),
            )


def pixels_of_texture(texture: Any) -> Any:
    if texture is None or texture.GetCubeMap() or not texture.GetNumberOfInputConnections(0):
        return None
    texture.GetInputAlgorithm().Update()
    image = texture.GetInput()
    texels, sides = numbers_of(image.GetPointData().GetScalars()), [x for x in image.GetDimensions() if x > 1]
    is_picture = texels is not None and texels.dtype == np.uint8 and len(sides) == 2
    return texels.reshape(sides[1], sides[0], -1)[::-1] if is_picture else None


def is_pbr(prop: Any) -> bool:
    return bool(prop.IsA("vtkActor") and prop.GetProperty().GetInterpolation() == VTK_PBR)


def metalness_of(prop: Any) -> float:
    if not is_pbr(prop):
        return 0
    texels = pixels_of_texture(prop.GetProperty().GetTexture(PBR_MAPS["metallic_roughness"]))
    has_map = texels is not None and texels.shape[2] > 2
    return float(prop.GetProperty().GetMetallic() * (texels[::16, ::16, 2].mean() / 255 if has_map else 1))


def textured(mesh: Mesh, actor: Any) -> Mesh:
    paint, keys = actor.GetProperty(), actor.GetPropertyKeys()
    named = {name: pixels_of_texture(texture) for name in PBR_MAPS if (texture := paint.GetTexture(PBR_MAPS[name]))}
    maps = {name: pixels for name, pixels in named.items() if pixels is not None and is_pbr(actor)}
    albedo = actor.GetTexture() or paint.GetTexture("albedoTex")
    uvs, key = np.asarray(mesh.uvs), actor.GeneralTextureTransform()
    if keys is not None and keys.Has(key):  # as VTK's glTF importer sets, for coordinates whose v runs up
        matrix = np.reshape([keys.Get(key, index) for index in range(16)], (4, 4))
        uvs = ((uvs * (1, -1) + (0, 1)) @ matrix[:2, :2].T + matrix[:2, 3]) * (1, -1) + (0, 1)
    return replace(mesh, uvs=uvs, texture=pixels_of_texture(albedo), maps=maps)


def painted(shape: Shape, actor: Any, color: Any, opacity: float) -> Shape:
    """The shape's colours come as VTK has them: linear under PBR, and otherwise as shown."""
    paint, changes = actor.GetProperty(), {}
    if is_pbr(actor):
        material = Material((1, 1, 1), paint.GetMetallic(), paint.GetRoughness(), opacity=opacity)
    else:
        # Phong's lobe of power n is as wide as GGX's of a^2 = 2 / (4 n + 2), and reflects 2 / (n + 2) of its strength.
        # What is more than a non-metal's 0.04, or coloured, is added to the colour.
        power = paint.GetSpecularPower()
        sheen = np.multiply(paint.GetSpecularColor(), paint.GetSpecular() * 2 / (power + 2))
        white = min(*sheen, 0.04)
        material = Material((1, 1, 1), 0, (2 / (4 * power + 2)) ** 0.25, white / 0.04, opacity=opacity)

    def linear(colors: Any) -> Any:
        if is_pbr(actor):
            return np.clip(colors, 0, 1)
        return to_linear(np.clip(np.multiply(colors, paint.GetDiffuse()) + sheen - white, 0, 1))

    for name in ("colors", "face_colors"):
        if getattr(shape, name, None) is not None:
            changes[name] = linear(getattr(shape, name))
    changes["material"] = material if changes else replace(material, color=linear(color).tolist())
    if isinstance(shape, Mesh):
        changes["normals"] = None if paint.GetInterpolation() == VTK_FLAT else shape.normals
        shape = shape if shape.uvs is None else textured(shape, actor)
    return replace(shape, **changes)


def in_style(data: Any, style: int) -> Any:
    if style == WIREFRAME:
        edges = vtkFeatureEdges()
        edges.ExtractAllEdgeTypesOn()
        edges.FeatureEdgesOff()
        edges.ColoringOff()
        outline = filtered(edges, data if data.IsA("vtkPolyData") else filtered(vtkGeometryFilter(), data))
        data = outline if outline.GetNumberOfLines() else data
    return points_of(surface_of(data)) if style == POINTS else surface_of(data)


def shapes_of_actor(actor: Any) -> Iterator[Shape]:
    mapper, paint = actor.GetMapper(), actor.GetProperty()
    blocks: Any = getattr(mapper, "GetCompositeDataDisplayAttributes", lambda: None)()
    for data, trail, name in blocks_of(mapper.GetInputDataObject(0, 0)):
        color, opacity, is_visible = list(paint.GetDiffuseColor()), paint.GetOpacity(), True
        has_block_color = False
        for block in trail if blocks else ():
            if blocks.HasBlockColor(block):
                blocks.GetBlockColor(block, color)
                has_block_color = True
            opacity = blocks.GetBlockOpacity(block) if blocks.HasBlockOpacity(block) else opacity
            is_visible = blocks.GetBlockVisibility(block) if blocks.HasBlockVisibility(block) else is_visible
        if not (is_visible and opacity > 0 and data.IsA("vtkDataSet")):
            continue
        if mapper.IsA("vtkGlyph3DMapper"):
            shapes = glyphs_of(mapper, data)
        else:
            surface = in_style(data, paint.GetRepresentation())
            shapes = shapes_of_surface(surface, *((None, None) if has_block_color else mapped_colors(mapper, surface)))
        for shape in shapes:
            yield replace(painted(shape, actor, color, opacity), name=name)


def surface_in_volume(prop: Any) -> Mesh | None:
    """Where a volume starts to hide what lies behind, in the colours that it has there."""
    volume, paint = volume_of(prop.GetMapper().GetInputDataObject(0, 0)), prop.GetProperty()
    if volume is None:
        return None
    voxels, affine = np.asarray(volume.voxels), np.asarray(volume.affine)
    step = math.ceil(max(voxels.shape[:3]) / VOLUME_CELLS)
    coarse = voxels[::step, ::step, ::step]
    values = np.nan_to_num((coarse[..., -1] if coarse.ndim > 3 else coarse).astype(float))
    levels = np.linspace(values.min(), values.max(), 256)
    opacities = np.clip([paint.GetScalarOpacity().GetValue(level) for level in levels], 0, 0.999)
    reach = 0.1 * np.linalg.norm(affine[:3, :3] @ voxels.shape[:3]) / paint.GetScalarOpacityUnitDistance()
    depths = np.interp(values, levels, -np.log1p(-opacities) * reach)  # optical, over a tenth of the diagonal
    level = min(1, depths.max() / 2)
    field = np.pad(np.minimum(depths, 2 * level), 1).astype(np.float32).ravel("F")
    image, scalars, contour = vtkImageData(), vtkDataArray.CreateDataArray(VTK_FLOAT), vtkFlyingEdges3D()
    scalars.SetVoidArray(field, field.size, 1)
    image.SetDimensions(*np.add(values.shape, 2))
    image.SetOrigin(-1, -1, -1)
    image.GetPointData().SetScalars(scalars)
    contour.SetValue(0, level)
    mesh = next(shapes_of_surface(filtered(contour, image), None, None), None) if level > 0 else None
    if not isinstance(mesh, Mesh):
        return None
    inside = tuple(np.rint(np.subtract(mesh.points, mesh.normals)).astype(int).clip(0, np.subtract(values.shape, 1)).T)  # type: ignore[arg-type]
    if coarse.ndim > 3:
        colors = coarse[inside][:, :3] / 255
    else:
        is_grey = paint.GetColorChannels() == 1
        shade = paint.GetGrayTransferFunction().GetValue if is_grey else paint.GetRGBTransferFunction().GetColor
        table = np.array([np.broadcast_to(shade(level), 3) for level in levels])
        colors = table[np.searchsorted(levels, values[inside]).clip(0, len(levels) - 1)]
    linear = to_linear(np.clip(colors * paint.GetDiffuse(), 0, 1))
    placed = affine @ np.diag([step, step, step, 1])
    return Mesh(
        mesh.points, mesh.triangles, mesh.normals, linear, transform=placed, material=Material((1, 1, 1), specular=0)
    )


def renderer_of(source: Any) -> Any:
    """Of a plotter or a window; or what was given."""
    if hasattr(source, "GetRenderers"):
        return source.GetRenderers().GetFirstRenderer()
    return getattr(source, "renderer", source)


def drawn_props(source: Any) -> Iterator[tuple[Any, list[Any], NDArray[np.float64]]]:
    """Each visible actor and volume of a renderer or a prop, with the assemblies that hold it and its whole matrix."""
    for top in list(source.GetViewProps()) if source.IsA("vtkViewport") else [source]:
        top.InitPathTraversal()
        while path := top.GetNextPath():
            trail = [path.GetItemAsObject(index).GetViewProp() for index in range(path.GetNumberOfItems())]
            prop = trail[-1]
            is_drawn = (prop.IsA("vtkActor") or prop.IsA("vtkVolume")) and not prop.IsA("vtkSkybox")
            if not (is_drawn and prop.GetMapper() and all(x.GetVisibility() for x in trail)):
                continue
            mapper = prop.GetMapper()
            for port in range(mapper.GetNumberOfInputPorts()):
                if mapper.GetNumberOfInputConnections(port):
                    mapper.GetInputAlgorithm(port, 0).Update(mapper.GetInputConnection(port, 0).GetIndex())
            if mapper.GetNumberOfInputConnections(0):
                matrix = np.eye(4)
                for holder in trail:
                    matrix = matrix @ matrix_of(holder.GetMatrix()) if holder.IsA("vtkProp3D") else matrix
                yield prop, trail, matrix


def placed(shape: AnyShape, matrix: NDArray[np.float64]) -> AnyShape:
    return replace(shape, transform=matrix if shape.transform is None else matrix @ np.asarray(shape.transform))


def camera_of(renderer: Any) -> Camera:
    own, (width, height) = renderer.GetActiveCamera(), renderer.GetSize()
    is_flat = bool(own.GetParallelProjection())
    angle = math.degrees(2 * math.atan(own.GetParallelScale() / own.GetDistance())) if is_flat else own.GetViewAngle()
    aspect = width / height if width * height else 1
    return Camera(own.GetPosition(), own.GetFocalPoint(), own.GetViewUp(), angle, aspect, is_flat)


def chosen_camera(source: Any) -> Camera | None:
    """PyVista always has a camera, but knows whether it was set. VTK makes one when it is first asked for."""
    renderer = renderer_of(source)
    if not hasattr(renderer, "IsActiveCameraCreated"):
        return None
    is_set = getattr(renderer, "camera_set", renderer.IsActiveCameraCreated())
    is_placed = is_set and renderer.GetActiveCamera().GetPosition() != (0, 0, 1)
    return camera_of(renderer) if is_placed else None


def shapes_of(given: Any) -> Iterator[Shape | Volume]:
    source = renderer_of(given)
    if not hasattr(source, "IsA"):
        raise TypeError(f"cannot draw {type(given).__name__!r}; give a data set, an actor or a plotter")
    if source.IsA("vtkViewport") or source.IsA("vtkProp"):
        for prop, trail, matrix in drawn_props(source):
            name = next((x.name for x in reversed(trail) if getattr(x, "name", None)), None)
            if prop.IsA("vtkActor"):
                yield from (replace(placed(x, matrix), name=x.name or name) for x in shapes_of_actor(prop))
            elif volume := volume_of(prop.GetMapper().GetInputDataObject(0, 0)):
                yield Volume(volume.voxels, matrix @ np.asarray(volume.affine))
    elif source.IsA("vtkAlgorithm") and source.GetNumberOfOutputPorts():
        source.Update()
        yield from shapes_of_data(source.GetOutputDataObject(0))
    elif source.IsA("vtkDataObject"):
        yield from shapes_of_data(source)
    else:
        raise TypeError(f"cannot draw a {source.GetClassName()}; give a data set, an actor or a renderer")
