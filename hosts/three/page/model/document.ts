/** A glTF that stands alone. Every format is read into one, so what is shown is what is saved. */

export interface Item {
  name?: string;
  extensions?: Record<string, Record<string, unknown>>;
  extras?: { firefly?: unknown };
}
export interface BufferView extends Item {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
  target?: number;
}
export interface Primitive extends Item {
  attributes: Record<string, number>;
  indices?: number;
  material?: number;
  mode?: number;
}
export interface Material extends Item {
  pbrMetallicRoughness?: Record<string, unknown>;
  [member: string]: unknown;
}
export interface Node extends Item {
  children?: number[];
  mesh?: number;
  camera?: number;
  translation?: number[];
  rotation?: number[];
}

interface Lists {
  accessors: Item & { bufferView?: number; componentType: number; count: number; type: string; min?: number[]; max?: number[] };
  animations: Item & { channels: object[]; samplers: object[] };
  buffers: Item & { uri?: string; byteLength: number };
  bufferViews: BufferView;
  cameras: Item & { type: string; perspective?: object };
  images: Item & { uri?: string; mimeType?: string; bufferView?: number };
  materials: Material;
  meshes: Item & { primitives: Primitive[] };
  nodes: Node;
  scenes: Item & { nodes?: number[] };
  textures: Item & { source?: number };
}

export type Json = Item & { [Name in keyof Lists]?: Lists[Name][] } & {
  asset: { version: string; generator?: string };
  scene?: number;
  extensionsUsed?: string[];
  extensionsRequired?: string[];
};

export const GLB = { magic: 0x46546c67, json: 0x4e4f534a, binary: 0x004e4942 };
export const MODE = { points: 0, lines: 1, triangles: 4 };
export const LIGHTS = "KHR_lights_punctual";
export const UNLIT = "KHR_materials_unlit";
const TARGETS = { vertices: 34962, indices: 34963, other: undefined };
const TYPES = ["SCALAR", "VEC2", "VEC3", "VEC4"];

/** The command line's material for a model that has none. */
export function clay(members: Record<string, unknown> = {}): Material {
  return { doubleSided: true, pbrMetallicRoughness: { baseColorFactor: [0.8, 0.73, 0.62, 1], metallicFactor: 0, roughnessFactor: 0.5, ...members } };
}

export class Document {
  private chunks: Uint8Array<ArrayBuffer>[] = [];
  private length = 0;

  constructor(readonly json: Json = { asset: { version: "2.0", generator: "Firefly" } }) {}

  copy(): Document {
    return Object.assign(new Document(structuredClone(this.json)), { chunks: [...this.chunks], length: this.length });
  }

  add<Name extends keyof Lists>(name: Name, item: Lists[Name]): number {
    return ((this.json[name] ??= []) as Lists[Name][]).push(item) - 1;
  }

  use(extension: string): void {
    this.json.extensionsUsed = [...new Set(this.json.extensionsUsed).add(extension)];
  }

  forget(extension: string): void {
    for (const list of ["extensionsUsed", "extensionsRequired"] as const) this.json[list] = this.json[list]?.filter((name) => name !== extension);
  }

  /** Returns where they start in the first buffer. */
  append(bytes: Uint8Array<ArrayBuffer>): number {
    const [start, padding] = [this.length, new Uint8Array(-bytes.length & 3)];
    this.chunks.push(bytes, padding);
    this.length += bytes.length + padding.length;
    (this.json.buffers ??= [])[0] = { byteLength: this.length };
    return start;
  }

  addView(bytes: Uint8Array<ArrayBuffer>, target?: number): number {
    return this.add("bufferViews", { buffer: 0, byteOffset: this.append(bytes), byteLength: bytes.length, target });
  }

  viewAsBlob(index: number): Blob {
    const { byteOffset = 0, byteLength } = this.json.bufferViews![index];
    return new Blob(this.chunks).slice(byteOffset, byteOffset + byteLength);
  }

  addAccessor(values: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>, width: number, use: keyof typeof TARGETS): number {
    const [min, max] = [Infinity, -Infinity].map((start) => Array<number>(width).fill(start));
    for (let i = 0; i < values.length; i++) {
      min[i % width] = Math.min(min[i % width], values[i]);
      max[i % width] = Math.max(max[i % width], values[i]);
    }
    const bufferView = this.addView(new Uint8Array(values.buffer, values.byteOffset, values.byteLength), TARGETS[use]);
    const componentType = values instanceof Float32Array ? 5126 : 5125;
    return this.add("accessors", { bufferView, componentType, count: values.length / width, type: TYPES[width - 1], min, max });
  }

  toGlb(): Blob {
    const members = Object.entries(this.json).filter(([, value]) => !Array.isArray(value) || value.length > 0);
    const text = new TextEncoder().encode(JSON.stringify(Object.fromEntries(members)));
    const textLength = text.length + (-text.length & 3);
    const head = new Uint32Array([GLB.magic, 2, 28 + textLength + this.length, textLength, GLB.json]);
    const parts = [head, text, " ".repeat(textLength - text.length), new Uint32Array([this.length, GLB.binary]), ...this.chunks];
    return new Blob(parts, { type: "model/gltf-binary" });
  }
}
