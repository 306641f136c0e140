/** Offsets in the core's arrays. Written by hosts/generate_layouts.py from session.h. */

export const ROW = {
  id: 0,
  role: 1,
  type: 2,
  position: 3,
  direction: 6,
  color: 9,
  intensity: 12,
  range: 13,
  inner_degrees: 14,
  outer_degrees: 15,
  shadows: 16,
  size_degrees: 17,
  radius: 18,
  distance: 19,
  area: 20,
  half_width: 21,
  half_height: 24,
  is_on_cast: 27,
  is_on_level: 28,
  feather: 29,
  grade: 30,
  opacity: 31,
  above: 32,
  below: 33,
  has_panorama: 34,
  size: 35,
};

export const MATERIAL = {
  color: 0,
  metallic: 3,
  roughness: 4,
  specular: 5,
  size: 6,
};

export const CAMERA = {
  position: 0,
  target: 3,
  up: 6,
  fov_y_degrees: 9,
  aspect: 10,
  orthographic: 11,
  spot: 12,
  size: 15,
};

export const ACTOR = {
  head: 0,
  head_radius: 3,
  facing: 4,
  height: 7,
  importance: 8,
  skin: 9,
  body_albedo: 12,
  exposure: 13,
  size: 14,
};
