/** What the page opens with: a fluted knot, whose depth a light at the camera hides. */
import * as THREE from "three";
import { clay, type Document } from "./model/document.js";
import type { Bundle } from "./model/files.js";
import { Shape, type Corner } from "./model/shape.js";

const [ALONG, AROUND] = [280, 70];
const [FLUTES, TWISTS, DEPTH] = [7, 12, 0.022];

export function readSample(bundle: Bundle): Document {
  const shape = new Shape();
  const { position, normal } = new THREE.TorusKnotGeometry(1, 0.36, ALONG, AROUND).attributes;
  const cornerAt = (along: number, around: number): Corner => [(along % ALONG) * AROUND + (around % AROUND), -1, -1, -1];
  for (let along = 0; along < ALONG; along++) {
    for (let around = 0; around < AROUND; around++) {
      const [point, outwards] = [position, normal].map((each) => new THREE.Vector3().fromBufferAttribute(each, along * (AROUND + 1) + around));
      const height = DEPTH * Math.cos(2 * Math.PI * ((FLUTES * around) / AROUND + (TWISTS * along) / ALONG));
      shape.positions.push(...point.addScaledVector(outwards, height));
    }
  }
  for (let along = 0; along < ALONG; along++) {
    for (let around = 0; around < AROUND; around++) {
      shape.addPolygon([cornerAt(along, around), cornerAt(along + 1, around), cornerAt(along, around + 1)]);
      shape.addPolygon([cornerAt(along + 1, around), cornerAt(along + 1, around + 1), cornerAt(along, around + 1)]);
    }
  }
  shape.materials.set("", { ...clay({ baseColorFactor: [0.89, 0.58, 0.35, 1], roughnessFactor: 0.38 }), doubleSided: false });
  return shape.toDocument(bundle);
}
