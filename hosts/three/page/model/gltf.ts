/** Reads a glTF or GLB, with all that it names, and readies it to be lit. */
import { Document, GLB, LIGHTS, MODE, UNLIT, clay, type BufferView, type Json, type Material } from "./document.js";
import { CUT_SHORT, Refusal, bytesOf, textOf, type Bundle } from "./files.js";
import { restorePolish } from "./metal.js";
import { BLANK_PNG, addImage, bytesOfDataUri } from "./textures.js";

const SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness";
const MESHOPT = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/** Those that are read, or without which the shape is still right. */
const HARMLESS = /_(materials|texture|lights|animation|xmp|meshopt)_|^KHR_draco_mesh_compression$|^KHR_mesh_quantization$|^EXT_mesh_gpu_instancing$/;

function split(bytes: Uint8Array<ArrayBuffer>): [text: Uint8Array, binary?: Uint8Array<ArrayBuffer>] {
  const view = new DataView(bytes.buffer);
  const word = (at: number) => view.getUint32(at, true);
  if (bytes.length < 4 || word(0) !== GLB.magic) return [bytes];
  if (bytes.length < 20 || word(8) > bytes.length) throw new Refusal(CUT_SHORT);
  if (word(4) !== 2) throw new Refusal(`it is glTF ${word(4)}, and only glTF 2 is read`);
  const end = 20 + word(12);
  const hasBinary = end + 8 <= bytes.length && word(end + 4) === GLB.binary;
  return [bytes.subarray(20, end), hasBinary ? bytes.subarray(end + 8, end + 8 + word(end)) : undefined];
}

function parse(bytes: Uint8Array): Json {
  const text = textOf(bytes).replace(/\0+$/, "");
  if (!/^\s*\{/.test(text)) throw new Refusal("it is not a glTF file");
  let json: Json;
  try {
    json = JSON.parse(text);
  } catch {
    throw new Refusal("its JSON is damaged or cut short");
  }
  const version = parseInt(json.asset?.version);
  if (version !== 2) throw new Refusal(version ? `it is glTF ${version}, and only glTF 2 is read` : "it is not a glTF file");
  const unknown = json.extensionsRequired?.find((name) => !HARMLESS.test(name));
  if (unknown) throw new Refusal(`it needs the extension ${unknown}, which this page lacks`);
  return json;
}

async function read(uri: string, bundle: Bundle): Promise<Uint8Array<ArrayBuffer> | undefined> {
  if (uri.startsWith("data:")) return bytesOfDataUri(uri);
  // Many writers do not escape their paths, so a bare % stays.
  const file = bundle.find(uri.replace(/(%[0-9a-f]{2})+/gi, (run) => textOf(Uint8Array.from(run.split("%").slice(1), (pair) => parseInt(pair, 16)))));
  return file && bytesOf(file);
}

/** All go into the first. Meshopt's fallbacks, which have no data, follow it. */
async function joinBuffers(document: Document, binary: Uint8Array<ArrayBuffer> | undefined, bundle: Bundle): Promise<void> {
  const { json } = document;
  const given = json.buffers ?? [];
  json.buffers = [{ byteLength: 0 }];
  const places: { buffer: number; start: number }[] = [];
  for (const [index, buffer] of given.entries()) {
    const bytes = buffer.uri === undefined ? (index === 0 ? binary : undefined) : await read(buffer.uri, bundle);
    if (!bytes && buffer.uri) throw new Refusal(`its shape is in “${[...bundle.missing].pop()}”. Drop that file here too`);
    if (bytes && bytes.length < buffer.byteLength) throw new Refusal(buffer.uri ? "the file that holds its shape is cut short" : CUT_SHORT);
    places.push(bytes ? { buffer: 0, start: document.append(bytes) } : { buffer: document.add("buffers", buffer), start: 0 });
  }
  for (const view of json.bufferViews ?? []) {
    for (const range of [view, ...MESHOPT.flatMap((name) => view.extensions?.[name] ?? [])] as BufferView[]) {
      const { buffer, start } = places[range.buffer];
      Object.assign(range, { buffer, byteOffset: start + (range.byteOffset ?? 0) });
    }
  }
}

function dropMaps(owner: Record<string, unknown>, textures: Set<number>): void {
  for (const [key, value] of Object.entries(owner)) {
    if (key.endsWith("Texture") && textures.has((value as { index: number })?.index)) delete owner[key];
    else if (value && typeof value === "object") dropMaps(value as Record<string, unknown>, textures);
  }
}

/** A material whose picture is missing shows its plain colour. */
async function embedImages(document: Document, bundle: Bundle): Promise<void> {
  const { images = [], textures = [], materials = [] } = document.json;
  const lost = new Set<number>();
  for (const [index, image] of images.entries()) {
    if (image.uri === undefined) continue;
    const bytes = await read(image.uri, bundle);
    const name = image.uri.startsWith("data:") ? image.name : image.uri.split(/[\\/]/).pop();
    images[index] = { name, ...addImage(document, bytes?.length ? bytes : bytesOfDataUri(BLANK_PNG)) };
    if (bytes?.length) continue;
    textures.forEach(({ source, extensions = {} }, texture) => {
      if ([source, ...Object.values(extensions).map((each) => each.source)].includes(index)) lost.add(texture);
    });
  }
  materials.forEach((material) => dropMaps(material, lost));
}

/** three.js does not read these. Their diffuse colour is most of their look. */
function fromSpecularGlossiness(material: Material): void {
  const old = material.extensions?.[SPECULAR_GLOSSINESS];
  if (!old) return;
  const roughnessFactor = old.specularGlossinessTexture ? 0.5 : 1 - Number(old.glossinessFactor ?? 1);
  material.pbrMetallicRoughness = { baseColorFactor: old.diffuseFactor, baseColorTexture: old.diffuseTexture, metallicFactor: 0, roughnessFactor };
  delete material.extensions![SPECULAR_GLOSSINESS];
}

/** Whether the command line has put local lights into its vertex colours. */
export function isBaked({ json }: Document): boolean {
  const surfaces = json.meshes?.flatMap((mesh) => mesh.primitives).filter(({ mode = MODE.triangles }) => mode >= MODE.triangles) ?? [];
  return Boolean(json.asset.generator?.startsWith("Firefly") && surfaces.some(({ material = -1 }) => json.materials?.[material]?.extensions?.[UNLIT]));
}

function prepareForLight(document: Document, bundle: Bundle): void {
  const { json } = document;
  const plain: number[] = [];
  // Among lit materials, an unlit one is meant: an outline, a sky or a sign.
  const isAllUnlit = json.materials?.every(({ extensions }) => extensions?.[UNLIT]);
  for (const primitive of json.meshes?.flatMap((mesh) => mesh.primitives) ?? []) {
    const isPainted = "COLOR_0" in primitive.attributes;
    const tint = isPainted ? { baseColorFactor: undefined } : {};
    primitive.material ??= plain[+isPainted] ??= document.add("materials", clay(tint));
    const material = json.materials![primitive.material];
    // glTF's own default is white, rough metal, which burns out.
    if (!material.pbrMetallicRoughness && !material.extensions && !material.emissiveFactor) material.pbrMetallicRoughness = clay(tint).pbrMetallicRoughness;
    if (!isAllUnlit || !material.extensions?.[UNLIT] || (primitive.mode ?? MODE.triangles) < MODE.triangles) continue;
    delete material.extensions[UNLIT];
    material.pbrMetallicRoughness = { ...material.pbrMetallicRoughness, metallicFactor: 0, roughnessFactor: 1 };
    bundle.notes.add("Its unlit materials are shown as matte, so that they can be lit.");
  }
  json.materials?.forEach(restorePolish);
  json.materials?.forEach(fromSpecularGlossiness);
  document.forget(SPECULAR_GLOSSINESS);
  for (const { extensions, extras } of json.nodes ?? []) {
    if (extensions?.[LIGHTS] && !extras?.firefly) bundle.notes.add("Its own lights are left out.");
    delete extensions?.[LIGHTS];
  }
}

export async function readGltf(bytes: Uint8Array<ArrayBuffer>, bundle: Bundle): Promise<Document> {
  const [text, binary] = split(bytes);
  const document = new Document(parse(text));
  const { json } = document;
  await joinBuffers(document, binary, bundle);
  await embedImages(document, bundle);
  if (!json.scenes?.length) {
    const children = new Set(json.nodes?.flatMap((node) => node.children ?? []));
    document.add("scenes", { nodes: json.nodes?.map((_, index) => index).filter((index) => !children.has(index)) });
  }
  json.scene ??= 0;
  if (!isBaked(document)) prepareForLight(document, bundle);
  return document;
}
