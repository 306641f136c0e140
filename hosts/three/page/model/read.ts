/** From the user's files to one glTF. */
import type { Document } from "./document.js";
import { Refusal, bytesOf, extensionOf, textOf, type Bundle } from "./files.js";
import { readGltf } from "./gltf.js";
import { readObj } from "./obj.js";
import { readPly } from "./ply.js";
import { readStl } from "./stl.js";

const HALF = Math.SQRT1_2;
/** The rotation that brings each axis to +Y. */
const TURNS = { "+Y": [0, 0, 0, 1], "+Z": [-HALF, 0, 0, HALF], "+X": [0, 0, HALF, HALF], "-Y": [1, 0, 0, 0], "-Z": [HALF, 0, 0, HALF], "-X": [0, 0, -HALF, HALF] };
export type Axis = keyof typeof TURNS;

/** `up` is the usual axis of a format that states none. */
const FORMATS = new Map<string, { read: (bytes: Uint8Array<ArrayBuffer>, bundle: Bundle) => Document | Promise<Document>; up?: Axis }>([
  ["glb", { read: readGltf }],
  ["gltf", { read: readGltf }],
  ["obj", { read: readObj, up: "+Y" }],
  ["ply", { read: readPly, up: "+Y" }],
  ["stl", { read: readStl, up: "+Z" }],
]);

export function isModel({ name }: File): boolean {
  return FORMATS.has(extensionOf(name));
}

export function turnUp(document: Document, up: Axis): void {
  document.json.nodes![0].rotation = TURNS[up];
}

export async function readModel(bundle: Bundle): Promise<{ document: Document; up?: Axis }> {
  const { read, up } = FORMATS.get(extensionOf(bundle.model.name))!;
  const bytes = await bytesOf(bundle.model);
  const start = textOf(bytes.subarray(0, 64));
  if (bytes.length === 0) throw new Refusal("the file is empty");
  if (start.startsWith("version https://git-lfs")) throw new Refusal("it is a Git LFS pointer, not the model itself");
  if (/^\s*<(!doctype html|html)/i.test(start)) throw new Refusal("it is a web page, not the model itself");
  const document = await read(bytes, bundle);
  if (up) turnUp(document, up);
  return { document, up };
}
