import type * as THREE from "three";
import type { Row } from "./lamps.js";

export const MOMENTS = 32;

/** The live lights over their whole loop. */
export interface Capture {
  /** The length of the loop, or 0 for still lights. */
  seconds: number;
  /** The lights at evenly spaced moments, in the world. Intensities are those of three.js and glTF, at an exposure of 1. */
  moments: Row[][];
  subject: THREE.Sphere;
}
