/** Where a model is, from a sample of its vertices. */
import * as THREE from "three";
import { Refusal } from "./files.js";

export interface Extent {
  /** Of the subject, from its middle. */
  points: THREE.Vector3[];
  radius: number;
  /** How far anything lies from there, floors and strays included. */
  reach: number;
  /** The side from which a flat subject shows its face. */
  face?: THREE.Vector3;
}

const SAMPLES = 30_000;
const BULK = 0.9; // of the vertices
const STRAY_RADII = 4;
const FLAT = 0.12;

function sample(objects: THREE.Mesh[]) {
  const total = objects.reduce((sum, { geometry, count = 1 }) => sum + geometry.attributes.position.count * count, 0);
  const step = Math.ceil(total / SAMPLES);
  const [points, facing, place] = [[] as THREE.Vector3[], new THREE.Vector3(), new THREE.Matrix4()];
  for (const object of objects) {
    const { position, normal } = object.geometry.attributes;
    const isInstanced = object instanceof THREE.InstancedMesh;
    for (let at = 0; at < position.count * (isInstanced ? object.count : 1); at += step) {
      const index = at % position.count;
      if (isInstanced) object.getMatrixAt(Math.floor(at / position.count), place);
      (isInstanced ? place : place.identity()).premultiply(object.matrixWorld);
      const point = object.isMesh ? object.getVertexPosition(index, new THREE.Vector3()) : new THREE.Vector3().fromBufferAttribute(position, index);
      points.push(point.applyMatrix4(place));
      if (normal) facing.add(new THREE.Vector3().fromBufferAttribute(normal, index).transformDirection(place));
    }
  }
  return { points, facing };
}

/** A few far vertices are a floor, a dome or a scan's strays, and are left out of the frame. */
function subjectOf(points: THREE.Vector3[]): THREE.Vector3[] {
  const quantile = (values: number[], share: number) => Float64Array.from(values).sort()[Math.floor(share * values.length)];
  const middle = new THREE.Vector3(...[0, 1, 2].map((axis) => quantile(points.map((point) => point.getComponent(axis)), 0.5)));
  const distances = points.map((point) => point.distanceTo(middle));
  const limit = STRAY_RADII * quantile(distances, BULK) || Infinity;
  return points.filter((_, index) => distances[index] <= limit);
}

export function extentOf(root: THREE.Object3D, objects: THREE.Mesh[]): Extent & { center: THREE.Vector3 } {
  root.updateMatrixWorld(true);
  const { points: all, facing } = sample(objects);
  if (!all.every((point) => Number.isFinite(point.lengthSq()))) throw new Refusal("a vertex has a coordinate that is not a number");
  const points = subjectOf(all);
  const box = new THREE.Box3().setFromPoints(points);
  const [center, size] = [box.getCenter(new THREE.Vector3()), box.getSize(new THREE.Vector3()).toArray()];
  all.forEach((point) => point.sub(center));
  const [radius, reach] = [points, all].map((list) => list.reduce((most, point) => Math.max(most, point.length()), 0));
  if (radius === 0) throw new Refusal("all its vertices lie in one place");
  const [thinnest, second] = [0, 1, 2].sort((a, b) => size[a] - size[b]);
  const side = facing.getComponent(thinnest) < -0.2 * all.length ? -1 : 1;
  const face = size[thinnest] < FLAT * size[second] ? new THREE.Vector3().setComponent(thinnest, side) : undefined;
  return { center, points, radius, reach, face };
}
