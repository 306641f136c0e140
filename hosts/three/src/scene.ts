/** A scene's lights and camera, as the core takes them. */
import * as THREE from "three";
import { pack, type Call } from "./core.js";
import { CAMERA, ROW } from "./layouts.js";

/** The soft mask: across and down from 0 to 1, and its radius in picture heights. */
export interface Spot {
  x: number;
  y: number;
  radius: number;
}

export const TYPES = ["directional", "point", "spot", "ambient"] as const;

export function isWithin(object: THREE.Object3D | null, ancestor: THREE.Object3D): boolean {
  return object !== null && (object === ancestor || isWithin(object.parent, ancestor));
}

export function rowsOf(matrix: THREE.Matrix4): Float32Array {
  return new Float32Array(matrix.clone().transpose().elements.slice(0, 12));
}

export function lampsOf(scene: THREE.Object3D, except: THREE.Object3D): THREE.Light[] {
  const lamps: THREE.Light[] = [];
  scene.traverseVisible((object) => {
    const counts = object instanceof THREE.Light && !(object instanceof THREE.RectAreaLight);
    if (counts && !isWithin(object, except)) lamps.push(object);
  });
  return lamps;
}

function meanColorOf(lamp: THREE.Light): Iterable<number> {
  if (lamp instanceof THREE.LightProbe) return lamp.sh.coefficients[0].clone().multiplyScalar(Math.sqrt(Math.PI) / 2);
  return lamp instanceof THREE.HemisphereLight ? lamp.color.clone().lerp(lamp.groundColor, 0.5) : lamp.color;
}

export function lampsCall(lamps: THREE.Light[], intensities: number[]): Call {
  const rows = new Float32Array(ROW.size * lamps.length);
  lamps.forEach((lamp, index) => {
    const isSpot = lamp instanceof THREE.SpotLight;
    const isAimed = isSpot || lamp instanceof THREE.DirectionalLight;
    const type = isSpot ? "spot" : isAimed ? "directional" : lamp instanceof THREE.PointLight ? "point" : "ambient";
    const position = lamp.getWorldPosition(new THREE.Vector3());
    const way = isAimed ? lamp.target.getWorldPosition(new THREE.Vector3()).sub(position) : position;
    const outer = isSpot ? THREE.MathUtils.radToDeg(lamp.angle) : 90;
    const row = pack(ROW, {
      type: TYPES.indexOf(type),
      position,
      direction: way,
      color: meanColorOf(lamp),
      intensity: intensities[index],
      range: Infinity,
      inner_degrees: isSpot ? outer * (1 - lamp.penumbra) : 0,
      outer_degrees: outer,
      shadows: +lamp.castShadow,
    });
    rows.set(row, ROW.size * index);
  });
  return ["set_lamps", rows, lamps.length];
}

export function cameraNumbers(camera: THREE.Camera, focus: THREE.Vector3, spot: Spot | null = null): Float32Array {
  const position = camera.getWorldPosition(new THREE.Vector3());
  const distance = position.distanceTo(focus) || 1;
  const target = camera.getWorldDirection(new THREE.Vector3()).multiplyScalar(distance).add(position);
  const up = new THREE.Vector3().setFromMatrixColumn(camera.matrixWorld, 1);
  const [across, down] = [camera.projectionMatrix.elements[0], camera.projectionMatrix.elements[5]];
  const isFlat = camera instanceof THREE.OrthographicCamera;
  const angle = THREE.MathUtils.radToDeg(2 * Math.atan(1 / down / (isFlat ? distance : 1)));
  const mask = spot ? [spot.x, spot.y, spot.radius] : [0, 0, 0];
  return pack(CAMERA, { position, target, up, fov_y_degrees: angle, aspect: down / across, orthographic: +isFlat, spot: mask });
}
