/** The core's rows, as three.js lights with their shadows fitted. */
import * as THREE from "three";
import { ROW } from "./layouts.js";
import { isGlass, materialsOf } from "./meshes.js";
import type { Renderer } from "./renderer.js";
import { TYPES } from "./scene.js";

const SHADOW_SIDE = 2048;
export const ROLES = ["key", "fill", "back", "ambient", "headlight"];

export interface Row {
  id: number;
  role: number;
  type: (typeof TYPES)[number];
  position: THREE.Vector3;
  direction: THREE.Vector3;
  color: THREE.Color;
  intensity: number;
  range: number;
  inner: number;
  outer: number;
  shadows: number;
  size: number;
  distance: number;
}

export function rowsIn(numbers: Float32Array): Row[] {
  return Array.from({ length: numbers.length / ROW.size }, (_, index) => {
    const row = numbers.subarray(ROW.size * index);
    return {
      id: row[ROW.id],
      role: row[ROW.role],
      type: TYPES[row[ROW.type]],
      position: new THREE.Vector3().fromArray(row, ROW.position),
      direction: new THREE.Vector3().fromArray(row, ROW.direction),
      color: new THREE.Color().fromArray(row, ROW.color),
      intensity: row[ROW.intensity],
      range: row[ROW.range],
      inner: row[ROW.inner_degrees],
      outer: row[ROW.outer_degrees],
      shadows: row[ROW.shadows],
      size: row[ROW.size_degrees],
      distance: row[ROW.distance],
    };
  });
}

export function enableShadows(renderer: Renderer, meshes: THREE.Mesh[]): void {
  renderer.shadowMap.enabled = true;
  for (const mesh of meshes) {
    mesh.castShadow = !materialsOf(mesh).some(isGlass);
    mesh.receiveShadow = true;
  }
}

/** A point comes as a spot that holds the subject, whose shadow takes one map rather than six. */
export function lampFor(type: Row["type"], side = SHADOW_SIDE): THREE.Light {
  if (type === "ambient") return new THREE.AmbientLight();
  const lamp = type === "directional" ? new THREE.DirectionalLight() : new THREE.SpotLight();
  lamp.add(lamp.target);
  lamp.shadow.mapSize.setScalar(type === "directional" ? side : side / 2);
  return lamp;
}

/** Shadows are sharp within `width` of the light's axis, and are cast from as far as `depth` before the subject. */
export function aim(lamp: THREE.Light, row: Row, gain: number, width: number, depth: number): void {
  lamp.color.copy(row.color);
  lamp.intensity = row.intensity / gain;
  if (!(lamp instanceof THREE.DirectionalLight || lamp instanceof THREE.SpotLight)) return;
  lamp.position.copy(row.position);
  lamp.target.position.copy(row.direction).multiplyScalar(row.distance);
  const { shadow } = lamp;
  shadow.intensity = row.shadows;
  shadow.radius = 1 + row.size / 4;
  if (lamp instanceof THREE.SpotLight) {
    lamp.angle = THREE.MathUtils.degToRad(Math.min(row.outer, 80));
    lamp.penumbra = 1 - Math.min(row.inner / row.outer, 1);
    lamp.distance = row.range;
    shadow.camera.near = 0.02 * row.distance;
    width = row.distance * Math.tan(lamp.angle);
  } else {
    const box = { left: -width, right: width, bottom: -width, top: width };
    Object.assign(shadow.camera, box, { near: row.distance - depth, far: row.distance + 2 * width });
  }
  shadow.normalBias = ((2 + shadow.radius) * 2 * width) / shadow.mapSize.x;
  shadow.camera.updateProjectionMatrix();
}
