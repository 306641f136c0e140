"""Each member's number of floats, in order. Written by hosts/generate_layouts.py from session.h."""

ROW = {
    "id": 1,
    "role": 1,
    "type": 1,
    "position": 3,
    "direction": 3,
    "color": 3,
    "intensity": 1,
    "range": 1,
    "inner_degrees": 1,
    "outer_degrees": 1,
    "shadows": 1,
    "size_degrees": 1,
    "radius": 1,
    "distance": 1,
    "area": 1,
    "half_width": 3,
    "half_height": 3,
    "is_on_cast": 1,
    "is_on_level": 1,
    "feather": 1,
    "grade": 1,
    "opacity": 1,
    "above": 1,
    "below": 1,
    "has_panorama": 1,
}
MATERIAL = {
    "color": 3,
    "metallic": 1,
    "roughness": 1,
    "specular": 1,
}
CAMERA = {
    "position": 3,
    "target": 3,
    "up": 3,
    "fov_y_degrees": 1,
    "aspect": 1,
    "orthographic": 1,
    "spot": 3,
}
ACTOR = {
    "head": 3,
    "head_radius": 1,
    "facing": 3,
    "height": 1,
    "importance": 1,
    "skin": 3,
    "body_albedo": 1,
    "exposure": 1,
}
LOOK = {
    "to_light": 3,
    "key_to_fill": 1,
    "confidence": 1,
}
EQUAL = {
    "ambient": 1,
    "headlight": 1,
    "reflect": 1,
    "count": 1,
    "directions": 21,
}
