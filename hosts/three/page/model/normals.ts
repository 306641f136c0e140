import * as THREE from "three";

const COS_DESIGNED_CREASE = 0.72; // 44 degrees, so that a chamfer stays sharp
const COS_SCANNED_CREASE = 0.26; // 75 degrees
const LEAST_SCANNED = 5000;

/** A designed mesh is coarse, or has many flat runs of triangles. */
function isDesigned(faces: Float32Array): boolean {
  let flat = 0;
  for (let i = 3; i < faces.length; i += 3) flat += +(Math.hypot(faces[i] - faces[i - 3], faces[i + 1] - faces[i - 2], faces[i + 2] - faces[i - 1]) < 1e-4);
  return faces.length / 3 < LEAST_SCANNED || flat > faces.length / 30;
}

/** For each position, the first that is the same. */
export function weld(positions: Float32Array): Int32Array {
  const count = positions.length / 3;
  const bits = new Int32Array(positions.map((value) => value + 0).buffer); // the sum turns -0 into 0
  const table = new Int32Array(THREE.MathUtils.ceilPowerOfTwo(2 * count)).fill(-1);
  const isSame = (a: number, b: number) => bits[3 * a] === bits[3 * b] && bits[3 * a + 1] === bits[3 * b + 1] && bits[3 * a + 2] === bits[3 * b + 2];
  return new Int32Array(count).map((_, index) => {
    let hash = 0;
    for (let axis = 0; axis < 3; axis++) hash = Math.imul(hash ^ (hash >>> 15) ^ bits[3 * index + axis] ^ (bits[3 * index + axis] >>> 16), 0x85ebca6b);
    let slot = (hash ^ (hash >>> 15)) & (table.length - 1);
    while (table[slot] >= 0 && !isSame(table[slot], index)) slot = (slot + 1) & (table.length - 1);
    return table[slot] >= 0 ? table[slot] : (table[slot] = index);
  });
}

/** A unit normal for each corner: the given one, turned to its face's side, or else the mean of the faces round it up to
 * any crease. */
export function smoothNormals(positions: Float32Array, vertices: Int32Array, readGiven: (corner: number, normal: THREE.Vector3) => void): Float32Array {
  const [a, b, face, normal] = [0, 1, 2, 3].map(() => new THREE.Vector3());
  const [faces, areas] = [new Float32Array(vertices.length), new Float64Array(vertices.length / 3)];
  for (let first = 0; first < vertices.length; first += 3) {
    a.fromArray(positions, 3 * vertices[first]);
    face.fromArray(positions, 3 * vertices[first + 1]).sub(a).cross(b.fromArray(positions, 3 * vertices[first + 2]).sub(a));
    areas[first / 3] = face.length();
    face.normalize().toArray(faces, first);
  }
  const [latest, earlier] = [new Map<number, number>(), new Int32Array(vertices.length)];
  vertices.forEach((vertex, corner) => {
    earlier[corner] = latest.get(vertex) ?? -1;
    latest.set(vertex, corner);
  });
  const crease = isDesigned(faces) ? COS_DESIGNED_CREASE : COS_SCANNED_CREASE;
  const normals = new Float32Array(3 * vertices.length);
  vertices.forEach((vertex, corner) => {
    face.fromArray(faces, corner - (corner % 3));
    readGiven(corner, normal);
    if (!(normal.lengthSq() > 1e-12 && normal.lengthSq() < Infinity)) {
      normal.setScalar(0);
      for (let other = latest.get(vertex)!; other >= 0; other = earlier[other]) {
        if (a.fromArray(faces, other - (other % 3)).dot(face) > crease) normal.addScaledVector(a, areas[Math.floor(other / 3)]);
      }
    }
    if (normal.lengthSq() === 0) normal.y = 1;
    normal.normalize().multiplyScalar(normal.dot(face) < -0.5 ? -1 : 1).toArray(normals, 3 * corner);
  });
  return normals;
}
