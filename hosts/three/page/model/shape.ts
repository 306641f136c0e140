/** What OBJ, PLY and STL are read into, and its way into a glTF. */
import * as THREE from "three";
import { beads } from "./beads.js";
import { Document, MODE, UNLIT, clay, type Material, type Primitive } from "./document.js";
import { NO_SHAPE, Refusal, type Bundle } from "./files.js";
import { smoothNormals, weld } from "./normals.js";

/** The indices of a corner's position, normal, uv and colour; -1 for none. */
export type Corner = [position: number, normal: number, uv: number, color: number];

const MOST_OBJECTS = 32;
const WHITE = [1, 1, 1];

export function linear(encoded: number): number {
  return encoded <= 0.04045 ? Math.max(encoded, 0) / 12.92 : ((Math.min(encoded, 1) + 0.055) / 1.055) ** 2.4;
}

/** By the sign of the volume that the triangles enclose with the model's middle. */
function isInsideOut(positions: Float32Array, corners: number[]): boolean {
  const points = [0, 1, 2].map(() => new THREE.Vector3());
  let volume = 0;
  for (let at = 0; at < corners.length; at += 12) {
    points.forEach((point, i) => point.fromArray(positions, 3 * corners[at + 4 * i]));
    volume += points[0].cross(points[1]).dot(points[2]);
  }
  return volume < 0;
}

export class Shape {
  readonly document = new Document();
  /** As doubles, so that survey coordinates keep their detail. */
  readonly positions: number[] = [];
  readonly normals: number[] = [];
  readonly uvs: number[] = [];
  readonly colors: number[] = [];
  /** Pairs of positions. */
  readonly lines: number[] = [];
  /** By name. Any other name means clay. */
  readonly materials = new Map<string, Material>();
  /** For each material of each object, the corners of its triangles in a row. */
  private readonly objects = [new Map<string, number[]>()];

  /** Each is drawn by itself, so there are not many. */
  beginObject(): void {
    if (this.objects.at(-1)!.size > 0 && this.objects.length < MOST_OBJECTS) this.objects.push(new Map());
  }

  addPolygon(corners: Corner[], material = ""): void {
    const parts = this.objects.at(-1)!;
    const part = parts.get(material) ?? [];
    if (corners.length < 3) return;
    parts.set(material, part);
    corners.forEach(([position]) => this.check(position));
    for (const index of corners.length === 3 ? [0, 1, 2] : this.triangulate(corners)) part.push(...corners[index]);
  }

  addLine(from: number, to: number): void {
    this.lines.push(this.check(from), this.check(to));
  }

  /** Its first node turns the model upright, and its second holds the meshes. */
  toDocument(bundle: Bundle): Document {
    const { document } = this;
    if (!this.positions.every(Number.isFinite)) throw new Refusal("a vertex has a coordinate that is not a number");
    if (this.positions.length === 0) throw new Refusal(NO_SHAPE);
    const origin = new THREE.Box3().setFromArray(this.positions).getCenter(new THREE.Vector3()).toArray();
    const positions = Float32Array.from(this.positions, (value, index) => value - origin[index % 3]);
    const welded = weld(positions);
    const primitives = this.objects.flatMap((parts) => [...parts]).filter(([, corners]) => corners.length > 0).map(([name, corners]) => this.surface(positions, welded, corners, this.materials.get(name)));
    if (this.lines.length > 0) {
      document.use(UNLIT);
      const ends = Float32Array.from(this.lines.flatMap((index) => [...positions.subarray(3 * index, 3 * index + 3)]));
      const material = document.add("materials", { ...clay({ baseColorFactor: [0.3, 0.3, 0.3, 1] }), extensions: { [UNLIT]: {} } });
      primitives.push({ mode: MODE.lines, attributes: { POSITION: document.addAccessor(ends, 3, "vertices") }, material });
    }
    if (primitives.length === 0) primitives.push(this.primitive(beads(positions, this.colors, bundle)));
    document.add("nodes", { name: bundle.model.name, children: [1] });
    document.add("nodes", { mesh: document.add("meshes", { primitives }), translation: origin });
    document.json.scene = document.add("scenes", { nodes: [0] });
    return document;
  }

  private check(position: number): number {
    if (position >= 0 && 3 * position < this.positions.length) return position;
    throw new Refusal("a face or line uses a vertex that the file does not have");
  }

  /** A polygon may be concave, so it is cut up in its own plane. */
  private triangulate(corners: Corner[]): number[] {
    const first = new THREE.Vector3().fromArray(this.positions, 3 * corners[0][0]);
    const points = corners.map(([index]) => new THREE.Vector3().fromArray(this.positions, 3 * index).sub(first));
    const normal = points.reduce((sum, point, i) => sum.add(point.clone().cross(points[(i + 1) % points.length])), new THREE.Vector3());
    const flatten = new THREE.Quaternion().setFromUnitVectors(normal.normalize(), new THREE.Vector3(0, 0, 1));
    const outline = points.map((point) => new THREE.Vector2(...point.applyQuaternion(flatten)));
    return THREE.ShapeUtils.triangulateShape(outline, []).flat();
  }

  private surface(positions: Float32Array, welded: Int32Array, corners: number[], material?: Material): Primitive {
    if (isInsideOut(positions, corners)) for (let at = 0; at < corners.length; at += 12) for (let i = at; i < at + 4; i++) [corners[i], corners[i + 4]] = [corners[i + 4], corners[i]];
    const vertices = new Int32Array(corners.length / 4).map((_, corner) => welded[corners[4 * corner]]);
    const normals = smoothNormals(positions, vertices, (corner, normal) => normal.fromArray(this.normals, 3 * corners[4 * corner + 1]));
    const has = (slot: number, values: number[], width: number) => vertices.some((_, corner) => values[width * corners[4 * corner + slot]] !== undefined);
    const [hasUvs, hasColors] = [has(2, this.uvs, 2) || Boolean(material?.pbrMetallicRoughness?.baseColorTexture ?? material?.normalTexture ?? material?.emissiveTexture), has(3, this.colors, 3)];
    const arrays = { POSITION: [] as number[], NORMAL: [] as number[], TEXCOORD_0: [] as number[], COLOR_0: [] as number[] };
    // Corners that agree in everything share a vertex. Those at one place are chained.
    const [latest, earlier, indices] = [new Map<number, number>(), [] as number[], new Uint32Array(vertices.length)];
    const agree = (values: number[], vertex: number, own: ArrayLike<number>) => Array.prototype.every.call(own, (value, i) => value === values[own.length * vertex + i]);
    vertices.forEach((place, corner) => {
      const [uvAt, colorAt] = [2 * corners[4 * corner + 2], 3 * corners[4 * corner + 3]];
      const normal = [normals[3 * corner], normals[3 * corner + 1], normals[3 * corner + 2]];
      const uv = hasUvs ? [this.uvs[uvAt] || 0, 1 - (this.uvs[uvAt + 1] || 0)] : [];
      const color = hasColors ? WHITE.map((white, i) => (this.colors[colorAt + i] >= 0 ? this.colors[colorAt + i] : white)) : [];
      let vertex = latest.get(place) ?? -1;
      while (vertex >= 0 && !(agree(arrays.NORMAL, vertex, normal) && agree(arrays.TEXCOORD_0, vertex, uv) && agree(arrays.COLOR_0, vertex, color))) vertex = earlier[vertex];
      if (vertex < 0) {
        vertex = earlier.push(latest.get(place) ?? -1) - 1;
        latest.set(place, vertex);
        arrays.POSITION.push(positions[3 * place], positions[3 * place + 1], positions[3 * place + 2]);
        arrays.NORMAL.push(...normal);
        arrays.TEXCOORD_0.push(...uv);
        arrays.COLOR_0.push(...color);
      }
      indices[corner] = vertex;
    });
    return this.primitive({ indices, ...arrays }, material);
  }

  private primitive({ indices, ...arrays }: { indices: Uint32Array<ArrayBuffer> } & Partial<Record<"POSITION" | "NORMAL" | "TEXCOORD_0" | "COLOR_0", ArrayLike<number>>>, material = clay()): Primitive {
    const { document } = this;
    const given = Object.entries(arrays).filter(([, values]) => values.length > 0);
    const attributes = Object.fromEntries(given.map(([name, values]) => [name, document.addAccessor(Float32Array.from(values), name === "TEXCOORD_0" ? 2 : 3, "vertices")]));
    const painted = { ...material, pbrMetallicRoughness: { ...material.pbrMetallicRoughness, baseColorFactor: undefined } };
    return { attributes, indices: document.addAccessor(indices, 1, "indices"), material: document.add("materials", "COLOR_0" in attributes ? painted : material) };
  }
}
