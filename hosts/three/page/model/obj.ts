/** Wavefront OBJ and MTL. three.js's loader has no doubles, and loses the faces of an object that also has a line. */
import { clay, type Document, type Material } from "./document.js";
import { bytesOf, extensionOf, linesOf, type Bundle } from "./files.js";
import { Shape, linear, type Corner } from "./shape.js";
import { addTexture } from "./textures.js";

/** A keyword, and the rest of the line. */
function* statementsOf(lines: string[]): Generator<[string, string]> {
  for (const line of lines) {
    const match = /^\s*(\S+)\s*(.*\S)?/.exec(line);
    if (match) yield [match[1].toLowerCase(), match[2] ?? ""];
  }
}

const wordsOf = (rest: string) => rest.replace(/\s*#.*/, "").split(/\s+/);
const numbersOf = (rest: string) => wordsOf(rest).map((word) => parseFloat(word.replace(",", ".")));

/** Options come first, and all the rest is the path, spaces included. */
async function readMap(rest: string, document: Document, bundle: Bundle) {
  const path = rest.replace(/^(-[a-z]+(\s+(-?[\d.]+|on|off|[rgbmlz])(?=\s))*\s+)*/i, "").replaceAll('"', "");
  const index = path ? await addTexture(document, path, bundle) : undefined;
  const [scale, offset] = ["s", "o"].map((name) => new RegExp(`(?:^|\\s)-${name}\\s+(-?[\\d.]+)\\s+(-?[\\d.]+)`).exec(rest)?.slice(1).map(Number));
  if (index === undefined || !(scale ?? offset)) return index === undefined ? undefined : { index };
  const [[width, height], [across, up]] = [scale ?? [1, 1], offset ?? [0, 0]];
  document.use("KHR_texture_transform");
  return { index, extensions: { KHR_texture_transform: { scale: [width, height], offset: [across, 1 - height - up] } } };
}

async function readMaterial(name: string, members: Map<string, string>, isLinear: boolean, document: Document, bundle: Bundle): Promise<Material> {
  const share = (value: number) => Math.min(Math.max(value || 0, 0), 1);
  const number = (key: string) => (members.has(key) ? numbersOf(members.get(key)!)[0] || 0 : undefined);
  const color = (key: string) => {
    const given = members.has(key) ? numbersOf(members.get(key)!).map(share) : undefined;
    return given && [0, 1, 2].map((i) => given[i] ?? given[0]).map((value) => (isLinear ? value : linear(value)));
  };
  const maps = [];
  for (const key of ["map_kd", "map_ke", "norm"]) maps.push(await readMap(members.get(key) ?? "", document, bundle));
  const [baseColorTexture, emissiveTexture, normalTexture] = maps;
  if (["bump", "map_bump", "map_d"].some((key) => members.has(key))) bundle.notes.add("Its bump and opacity maps are not drawn.");
  // Writers that mean "opaque" often put d 0 or Tr 1.
  const alpha = share(number("d") ?? 1 - (number("tr") ?? 0)) || 1;
  const exponent = number("ns");
  const material = clay({
    // A colour map is the whole colour: beside one, writers leave Kd at any default, black included.
    baseColorFactor: [...(baseColorTexture ? [1, 1, 1] : (color("kd") ?? [0.8, 0.8, 0.8])), alpha],
    baseColorTexture,
    metallicFactor: share(number("pm") ?? 0),
    roughnessFactor: share(number("pr") ?? (exponent === undefined ? 0.5 : (2 / (Math.min(Math.abs(exponent), 1000) + 2)) ** 0.25)),
  });
  return { ...material, name, normalTexture, emissiveTexture, emissiveFactor: emissiveTexture ? [1, 1, 1] : color("ke"), alphaMode: alpha < 1 ? "BLEND" : undefined };
}

async function readMtl(file: File, shape: Shape, bundle: Bundle): Promise<void> {
  const lines = linesOf(await bytesOf(file));
  const materials = new Map<string, Map<string, string>>();
  let members = new Map<string, string>();
  for (const [keyword, rest] of statementsOf(lines)) {
    if (keyword === "newmtl") materials.set(rest, (members = new Map()));
    else members.set(keyword, rest);
  }
  // Most writers give colours as they are displayed. Blender gives them linear.
  const isLinear = lines[0].startsWith("# Blender");
  for (const [name, own] of materials) shape.materials.set(name, await readMaterial(name, own, isLinear, shape.document, bundle));
}

/** A line names one file with spaces in its name, or several. If all were renamed, the one that came along is meant. */
function librariesOf(names: string[], bundle: Bundle): File[] {
  const found = names.flatMap((line) => line.replaceAll('"', "").split(/(?<=\.mtl)\s+/i)).flatMap((path) => bundle.find(path) ?? []);
  const given = bundle.files.filter(({ name }) => extensionOf(name) === "mtl");
  if (found.length > 0 || given.length !== 1) return found;
  bundle.missing.clear();
  return given;
}

export async function readObj(bytes: Uint8Array, bundle: Bundle): Promise<Document> {
  const shape = new Shape();
  const [libraries, painted]: [string[], number[]] = [[], []];
  let material = "";
  const indexOf = (word: string | undefined, count: number) => (!word ? -1 : +word < 0 ? count + +word : Math.trunc(+word) - 1);
  const cornerOf = (word: string): Corner => {
    const [position, uv, normal] = word.split("/");
    const index = indexOf(position, shape.positions.length / 3);
    return [index, indexOf(normal, shape.normals.length / 3), indexOf(uv, shape.uvs.length / 2), index];
  };
  for (const [keyword, rest] of statementsOf(linesOf(bytes))) {
    if (keyword === "v") {
      const [x, y, z, ...color] = numbersOf(rest);
      if (color.length >= 3) color.slice(0, 3).forEach((value, i) => (shape.colors[shape.positions.length + i] = value));
      shape.positions.push(x, y, z);
    } else if (keyword === "vn") {
      const [x, y, z] = numbersOf(rest);
      shape.normals.push(x, y, z);
    } else if (keyword === "vt") {
      const [u, v] = numbersOf(rest);
      shape.uvs.push(u, v);
    } else if (keyword === "f") {
      shape.addPolygon(wordsOf(rest).map(cornerOf), material);
    } else if (keyword === "l") {
      wordsOf(rest).map(cornerOf).forEach(([to], i, all) => i > 0 && shape.addLine(all[i - 1][0], to));
    } else if (keyword === "o") {
      shape.beginObject();
    } else if (keyword === "usemtl") {
      material = rest;
    } else if (keyword === "mtllib") {
      libraries.push(rest);
    } else if (keyword === "#mrgb") {
      // ZBrush's polypaint: a mask, red, green and blue for each vertex in turn.
      rest.match(/../g)?.forEach((pair, i) => i % 4 > 0 && painted.push(parseInt(pair, 16) / 255));
    }
  }
  const white = shape.colors.some((value) => value > 2) ? 255 : 1;
  shape.colors.forEach((value, i) => (shape.colors[i] = linear(value / white)));
  painted.forEach((value, i) => (shape.colors[i] = linear(value)));
  if (material) for (const file of librariesOf(libraries, bundle)) await readMtl(file, shape, bundle);
  return shape.toDocument(bundle);
}
