"""Firefly in Blender: the sidebar's Firefly tab, or bpy.ops.firefly.light()."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, PointerProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from . import photo, placing, scene
from .firefly import FireflyError, Rig, names
from .firefly.session import Session
from .imported import glTF2ImportUserExtension as glTF2ImportUserExtension

# For Blender before 4.2, which does not read blender_manifest.toml.
bl_info = {
    "name": "Firefly",
    "description": "Places lights so that people can see shape",
    "version": (0, 0, 0),  # package.py fills it in
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Firefly",
    "category": "Lighting",
}

LOOP_SECONDS = 6
CHOICES = {
    "goal": EnumProperty(name="Goal", items=[(name, name.capitalize(), "") for name in names("goal")]),
    "photo": StringProperty(name="Photo", description="Match this picture's light instead", subtype="FILE_PATH"),
    "moving": BoolProperty(name="Moving", description="The key flies a closed path"),
    "settings": StringProperty(name="Settings", description="Such as: softness=25 key-shape=box"),
}


class Placing:
    bl_options = {"REGISTER", "UNDO"}
    report: Any

    def design(self, session: Session, camera: Any) -> float:
        """Returns the seconds of a loop, or 0 for a still rig."""
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            session, camera = scene.read(context)
            seconds = self.design(session, session.camera_numbers(camera))
            placing.place(context.scene, Rig(session), seconds)
        except (FireflyError, OSError, RuntimeError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class FIREFLY_OT_light(Placing, bpy.types.Operator):  # type: ignore[misc]
    """Light the selected objects for the scene's camera. With none selected, light all"""

    bl_idname = "firefly.light"
    bl_label = "Light"
    __annotations__ = CHOICES

    def design(self, session: Session, camera: Any) -> float:
        if self.photo:  # the scene's lamps go on shining, so the rig need not also be drawn towards them
            session.set_goal("match", self.moving, photo.read(self.photo), f"example-blend=1 {self.settings}")
        else:
            session.set_goal(self.goal, self.moving, None, self.settings)
        session.call("solve", camera)
        return LOOP_SECONDS * bool(self.moving)


class FIREFLY_OT_import_rig(Placing, bpy.types.Operator, ImportHelper):  # type: ignore[misc]
    """Put a saved rig on the selected objects"""

    bl_idname = "firefly.import_rig"
    bl_label = "Import Firefly Rig"
    __annotations__ = {"filter_glob": StringProperty(default="*.json", options={"HIDDEN"})}

    def design(self, session: Session, camera: Any) -> float:
        return session.fit(bpy.path.abspath(self.filepath), camera)


class FireflyChoices(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = CHOICES


class FIREFLY_PT_panel(bpy.types.Panel):  # type: ignore[misc]
    bl_label = bl_category = "Firefly"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Any) -> None:
        for name in CHOICES:
            self.layout.prop(context.scene.firefly, name)
        button = self.layout.operator("firefly.light", icon="LIGHT")
        for name in CHOICES:
            setattr(button, name, getattr(context.scene.firefly, name))
        self.layout.operator("firefly.import_rig", icon="IMPORT")


CLASSES = (FireflyChoices, FIREFLY_OT_light, FIREFLY_OT_import_rig, FIREFLY_PT_panel)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.firefly = PointerProperty(type=FireflyChoices)


def unregister() -> None:
    del bpy.types.Scene.firefly
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
