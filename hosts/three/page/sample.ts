/** What the page opens with: a ball with tunnels, whose depth a light at the camera hides. */
import * as THREE from "three";
import { clay, type Document } from "./model/document.js";
import type { Bundle } from "./model/files.js";
import { Shape, type Corner } from "./model/shape.js";

const SIDE = 64;
const STEP = 2.1 / (SIDE - 1);
const TURN = new THREE.Matrix3(0.8, 0.36, -0.48, 0, 0.8, 0.6, 0.6, -0.48, 0.64).multiplyScalar(5.6);
const [HALF_WALL, ROUNDING] = [0.085, 0.16];

/** A gyroid's wall, cut to a sphere. It is below 0 inside. */
function field(point: THREE.Vector3): number {
  const { x, y, z } = point.clone().applyMatrix3(TURN);
  const gyroid = (Math.sin(x) * Math.cos(y) + Math.sin(y) * Math.cos(z) + Math.sin(z) * Math.cos(x)) / 7;
  const wall = (gyroid ** 2 - HALF_WALL ** 2) / (2 * HALF_WALL);
  const ball = point.length() - 1;
  return Math.max(wall, ball) + Math.max(ROUNDING - Math.abs(wall - ball), 0) ** 2 / (4 * ROUNDING);
}

function gradientAt(point: THREE.Vector3, value: number): THREE.Vector3 {
  return new THREE.Vector3(...[0, 1, 2].map((axis) => 1e4 * (field(point.clone().setComponent(axis, point.getComponent(axis) + 1e-4)) - value)));
}

/** Surface nets: a quad across each edge of the grid that the surface cuts, with its corners drawn onto the surface. */
export function readSample(bundle: Bundle): Document {
  const shape = new Shape();
  const strides = [1, SIDE, SIDE * SIDE];
  const placeOf = (node: number) => new THREE.Vector3(...strides.map((stride) => STEP * (Math.floor(node / stride) % SIDE) - 1.05));
  const isInside = new Uint8Array(SIDE ** 3).map((_, node) => +(field(placeOf(node)) < 0));
  const vertices = new Map<number, number>();
  const cornerOf = (cell: number): Corner => {
    if (!vertices.has(cell)) {
      const point = placeOf(cell).addScalar(STEP / 2);
      let gradient = new THREE.Vector3();
      for (let round = 0; round < 3; round++) {
        const value = field(point);
        gradient = gradientAt(point, value);
        point.addScaledVector(gradient, -value / gradient.lengthSq());
      }
      shape.normals.push(...gradient);
      vertices.set(cell, shape.positions.push(...point) / 3 - 1);
    }
    return [vertices.get(cell)!, vertices.get(cell)!, -1, -1];
  };
  isInside.forEach((inside, node) => {
    for (let axis = 0; axis < 3; axis++) {
      if ((isInside[node + strides[axis]] ?? 0) === inside) continue;
      const [across, up] = [strides[(axis + 1) % 3], strides[(axis + 2) % 3]];
      const quad = [node - across - up, node - up, node, node - across].map(cornerOf);
      const [a, b, c, d] = inside ? quad : quad.reverse();
      shape.addPolygon([a, b, c]);
      shape.addPolygon([a, c, d]);
    }
  });
  shape.materials.set("", { ...clay({ baseColorFactor: [0.89, 0.58, 0.35, 1], roughnessFactor: 0.38 }), doubleSided: false });
  return shape.toDocument(bundle);
}
