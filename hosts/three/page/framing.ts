import * as THREE from "three";
import type { Model } from "./model/model.js";

const VIEW_DEGREES = 30; // across the shorter side
const FILLED = 0.84;
const USUAL_SIDE = new THREE.Vector3(0.42, 0.24, 0.9);

/** The view that a file was lit for; or a flat subject's face; or from a little aside and above. */
export function turnToFront(camera: THREE.PerspectiveCamera, { camera: saved, face }: Model): void {
  const turn = saved?.getWorldQuaternion(new THREE.Quaternion());
  camera.up.set(0, 1, 0);
  if (turn) {
    camera.position.set(0, 0, 1).applyQuaternion(turn);
    // Only a rolled view needs an up of its own.
    const isLevel = Math.abs(new THREE.Vector3(1, 0, 0).applyQuaternion(turn).y) < 0.01 && Math.abs(camera.position.y) < 0.999;
    if (!isLevel) camera.up.applyQuaternion(turn);
  } else {
    camera.position.copy(face ? face.clone().addScaledVector(USUAL_SIDE, 0.15).setX(face.x) : USUAL_SIDE);
  }
  camera.lookAt(0, 0, 0);
}

export function setAspect(camera: THREE.PerspectiveCamera, aspect: number): void {
  const halfHeight = Math.tan(THREE.MathUtils.degToRad(VIEW_DEGREES / 2)) / Math.min(aspect, 1);
  Object.assign(camera, { aspect, fov: 2 * THREE.MathUtils.radToDeg(Math.atan(halfHeight)) }).updateProjectionMatrix();
}

/** Moves it along its line of sight through the subject's middle, until all of the subject shows. */
export function fit(camera: THREE.PerspectiveCamera, { points }: Model, filled = FILLED): void {
  const height = filled * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2));
  const [toCamera, seen] = [camera.quaternion.clone().invert(), new THREE.Vector3()];
  const distance = points.reduce((most, point) => {
    const { x, y, z } = seen.copy(point).applyQuaternion(toCamera);
    return Math.max(most, z + Math.max(Math.abs(x) / camera.aspect, Math.abs(y)) / height);
  }, 0);
  camera.position.set(0, 0, distance).applyQuaternion(camera.quaternion);
}

export function setDepthRange(camera: THREE.PerspectiveCamera, { radius, reach }: Model): void {
  const distance = camera.position.length();
  Object.assign(camera, { near: Math.max(0.1 * (distance - radius), 0.005 * radius), far: 2 * (distance + reach) }).updateProjectionMatrix();
}
