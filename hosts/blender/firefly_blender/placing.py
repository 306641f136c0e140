"""Puts a rig into the scene. All that can fail is first done on drafts, so a failure changes nothing.

What is made here is marked, so that the next run finds it again.
"""

from typing import Any

import bpy
from mathutils import Vector

from . import lamps
from .firefly import FireflyError, Rig
from .scene import MARK, OWN_NAME, SKY_MARK, is_ours
from .versions import ensure_tree, share_animation, tree_of

KINDS = ("objects", "lights", "meshes", "materials", "node_groups", "images", "actions")  # each before those it uses
POSE = ("location", "rotation_mode", "rotation_quaternion", "scale")


def all_blocks() -> set[Any]:
    return {block for kind in KINDS for block in getattr(bpy.data, kind)}


def remove_unused(blocks: set[Any]) -> None:
    for kind in KINDS:
        bpy.data.batch_remove([block for block in getattr(bpy.data, kind) if block in blocks and not block.users])


def collection_of(scene: Any) -> Any:
    found = next((each for each in scene.collection.children_recursive if MARK in each and not each.library), None)
    if not found:
        found = bpy.data.collections.new("Firefly")
        found[MARK] = True
        scene.collection.children.link(found)
    return found


def blocks_of(item: Any) -> set[Any]:
    """What one of our objects leaves behind when it is replaced."""
    actions = {owner.animation_data.action for owner in (item, item.data) if owner.animation_data}
    return {item.data, *actions, *getattr(item.data, "materials", ())}


def adopt(scene: Any, name: str, draft: Any, former: Any) -> Any:
    """A former object stays the same object, with its parent, its collections and whatever refers to it."""
    if not former:
        draft.name = name
        draft[MARK], draft[OWN_NAME] = name, draft.name
        if draft.type == "MESH":
            draft.visible_camera, draft.display_type = False, "WIRE"
        collection_of(scene).objects.link(draft)
        return draft
    former.data = draft.data
    share_animation(draft, former)
    for member in POSE:
        setattr(former, member, getattr(draft, member))
    if former.parent:
        former.matrix_parent_inverse = former.parent.matrix_world.inverted_safe()
    draft.user_remap(former)  # in its shader
    return former


def add_ambient(scene: Any) -> Any:
    """A shader that is added to the user's world, and that the camera does not see."""
    color = scene.world.color[:] if scene.world else (0, 0, 0)
    is_plain = not tree_of(scene.world)
    scene.world = scene.world or bpy.data.worlds.new("World")
    tree = ensure_tree(scene.world)
    for node in tree.nodes if is_plain else ():
        if node.type == "BACKGROUND":
            node.inputs[0].default_value = (*color, 1)
    output = tree.get_output_node("CYCLES") or tree.nodes.new("ShaderNodeOutputWorld")
    path, unseen, own, both = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("LightPath", "Math", "Background", "AddShader")
    )
    for index, node in enumerate((path, unseen, own, both)):
        node.location = output.location + Vector((200 * index - 700, -250))
    own[MARK], own.label = True, "Firefly ambient"
    unseen.operation, unseen.inputs[0].default_value = "SUBTRACT", 1
    for link in output.inputs[0].links:
        tree.links.new(link.from_socket, both.inputs[0])
    tree.links.new(path.outputs["Is Camera Ray"], unseen.inputs[1])
    tree.links.new(unseen.outputs[0], own.inputs[1])
    tree.links.new(own.outputs[0], both.inputs[1])
    tree.links.new(both.outputs[0], output.inputs[0])
    return own


def remove_sky(tree: Any) -> set[Any]:
    """Returns the groups and pictures that it used."""
    blocks = set()
    for node in [node for node in tree.nodes if SKY_MARK in node]:
        inner = node.node_tree.nodes if getattr(node, "node_tree", None) else ()
        blocks |= {getattr(each, member, None) for each in (node, *inner) for member in ("node_tree", "image")}
        tree.nodes.remove(node)
    return blocks


def set_sky(scene: Any, sky: Any) -> set[Any]:
    """Returns what the former sky leaves behind."""
    tree = tree_of(scene.world)
    own = next((node for node in tree.nodes if MARK in node), None) if tree else None
    left = remove_sky(tree) if tree else set()
    if own:
        own.inputs[0].default_value = (0, 0, 0, 1)
    if sky:
        own = own or add_ambient(scene)
        node = own.id_data.nodes.new("ShaderNodeGroup")
        node[SKY_MARK], node.node_tree, node.location = True, sky, own.location + Vector((-200, -200))
        own.id_data.links.new(node.outputs[0], own.inputs[0])
    return left


def place(scene: Any, rig: Rig, seconds: float) -> None:
    if scene.world and scene.world.library:
        raise FireflyError(f"The world {scene.world.name} is linked from another file. Make it local, for the sky")
    former = {item[MARK]: item for item in reversed(scene.objects[:]) if is_ours(item)}
    before = all_blocks()
    try:
        drafts, sky = lamps.draft(scene, rig, seconds, former)
    except BaseException:
        bpy.data.batch_remove(all_blocks() - before)
        raise
    left = set(drafts.values()).union(*map(blocks_of, former.values()), set_sky(scene, sky))
    placed = {name: adopt(scene, name, draft, former.pop(name, None)) for name, draft in drafts.items()}
    bpy.data.batch_remove(former.values())
    remove_unused(left)
    for name, item in placed.items():
        item.data.name = name
    scene.frame_set(scene.frame_current)
