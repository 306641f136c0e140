/** Captured lights, and the rig file that holds them. */
import * as THREE from "three";
import { ROLES, type Row } from "./lamps.js";

export const MOMENTS = 32; // the most keys of a track

/** The live lights over their whole loop. */
export interface Capture {
  /** The length of the loop, or 0 for still lights. */
  seconds: number;
  /** The lights at evenly spaced moments, in the world. Intensities are those of three.js and glTF, at an exposure of 1. */
  moments: Row[][];
  subject: THREE.Sphere;
}

const rounded = (numbers: Iterable<number>) => [...numbers].map((number) => +number.toPrecision(5));

/** The lights are put in the camera's frame, so that they fit other models. */
export function rigFile({ seconds, moments, subject }: Capture, camera: THREE.Camera, tone: string): string {
  const toCamera = camera.getWorldQuaternion(new THREE.Quaternion()).invert();
  const placeOf = (row: Row) =>
    (row.type === "directional" ? row.direction.clone().negate() : row.position.clone().sub(subject.center).divideScalar(subject.radius)).applyQuaternion(toCamera);
  const lights = moments[0].map((first, index) => {
    const rows = moments.map((moment) => moment[index]);
    const isAmbient = first.type === "ambient";
    const track = (still: string, moving: string, values: number[][], times?: number[]) =>
      values.some((value) => `${value}` !== `${values[0]}`) ? { [moving]: { values, times } } : { [still]: values[0] };
    return {
      role: ROLES[first.role].replace("headlight", "extra"),
      type: first.type,
      intensity: rounded([first.intensity / Math.PI / (first.type === "point" ? first.distance ** 2 : 1)])[0],
      ...track("color", "colors", rows.map((row) => rounded(row.color.clone().multiplyScalar(row.intensity / first.intensity)))),
      ...(!isAmbient && track("position", "path", rows.map((row) => rounded(placeOf(row))), rows.map((_, k) => k / rows.length))),
      ...(!isAmbient && { size_degrees: rounded([first.size])[0], shadows: first.shadows > 0 }),
      ...(first.shadows === 0 && { reach: 0.001 }), // three.js has no ambient occlusion
    };
  });
  const head = JSON.stringify({ format: "firefly-rig", version: 4, tone, duration: seconds || undefined });
  return `${head.slice(0, -1)},"lights":[\n${lights.map((light) => JSON.stringify(light)).join(",\n")}\n]}\n`;
}
