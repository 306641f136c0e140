/** PLY. three.js's loader has no doubles or strips, and drops faces of over four corners. */
import { clay, type Document } from "./document.js";
import { CUT_SHORT, Refusal, textOf, type Bundle } from "./files.js";
import { Shape, linear, type Corner } from "./shape.js";
import { addTexture } from "./textures.js";

interface Element {
  name: string;
  count: number;
  properties: { name: string; type: Type; countType?: Type }[];
}
interface Type {
  size: number;
  /** The value of a full colour. */
  white: number;
  getter: `get${"Int8" | "Uint8" | "Int16" | "Uint16" | "Int32" | "Uint32" | "Float32" | "Float64"}`;
}
type Row = Record<string, number> & { list: Record<string, number[]> };

const TYPES: [RegExp, Type][] = [
  [/^(char|int8)$/, { size: 1, white: 255, getter: "getInt8" }],
  [/^(uchar|uint8)$/, { size: 1, white: 255, getter: "getUint8" }],
  [/^(short|int16)$/, { size: 2, white: 255, getter: "getInt16" }],
  [/^(ushort|uint16)$/, { size: 2, white: 65535, getter: "getUint16" }],
  [/^int(32)?$/, { size: 4, white: 255, getter: "getInt32" }],
  [/^uint(32)?$/, { size: 4, white: 255, getter: "getUint32" }],
  [/^float(32)?$/, { size: 4, white: 1, getter: "getFloat32" }],
  [/^(double|float64)$/, { size: 8, white: 1, getter: "getFloat64" }],
];
const HEADER_BYTES = 1 << 16;
const SH_CONSTANT = 0.28209479; // a splat's colour is its first spherical harmonic

function typeOf(name: string): Type {
  const type = TYPES.find(([pattern]) => pattern.test(name))?.[1];
  if (!type) throw new Refusal("its header is damaged");
  return type;
}

function readHeader(bytes: Uint8Array) {
  const start = new TextDecoder("latin1").decode(bytes.subarray(0, HEADER_BYTES));
  if (!/^.{0,3}ply\s/i.test(start)) throw new Refusal("it is not a PLY file");
  const end = /end_header[ \t]*(\r\n|\r|\n)/.exec(start);
  if (!end) throw new Refusal(CUT_SHORT);
  const header = { format: "", textures: [] as string[], elements: [] as Element[], length: end.index + end[0].length };
  for (const line of textOf(bytes.subarray(0, end.index)).split(/[\r\n]+/)) {
    const [keyword, ...words] = line.trim().split(/\s+/);
    if (keyword === "format") header.format = words[0];
    if (keyword === "comment" && words[0] === "TextureFile") header.textures.push(words.slice(1).join(" "));
    if (keyword === "element") header.elements.push({ name: words[0], count: +words[1], properties: [] });
    if (keyword !== "property") continue;
    const name = words.at(-1)!.replace(/^diffuse_|^texture_(?=[uv]$)/, "");
    header.elements.at(-1)?.properties.push({ name, type: typeOf(words.at(-2)!), countType: words[0] === "list" ? typeOf(words[1]) : undefined });
  }
  return header;
}

function readerOf(body: Uint8Array, format: string): (type: Type) => number {
  if (format === "ascii") {
    const words = textOf(body).matchAll(/\S+/g);
    return () => {
      const { done, value } = words.next();
      if (done) throw new Refusal(CUT_SHORT);
      return +value[0];
    };
  }
  const [view, isLittle] = [new DataView(body.buffer, body.byteOffset, body.length), format === "binary_little_endian"];
  let at = 0;
  return ({ size, getter }) => {
    if ((at += size) > body.length) throw new Refusal(CUT_SHORT);
    return view[getter](at - size, isLittle);
  };
}

/** Returns its index, or -1 if the row has none. */
function addColor(shape: Shape, row: Row, white: number): number {
  const rgb = "red" in row ? [row.red / white, row.green / white, row.blue / white] : "f_dc_0" in row ? [0, 1, 2].map((i) => 0.5 + SH_CONSTANT * row[`f_dc_${i}`]) : [];
  return rgb.length > 0 ? shape.colors.push(...rgb.map(linear)) / 3 - 1 : -1;
}

export async function readPly(bytes: Uint8Array, bundle: Bundle): Promise<Document> {
  const { format, textures, elements, length } = readHeader(bytes);
  const [shape, next] = [new Shape(), readerOf(bytes.subarray(length), format)];
  for (const [number, path] of textures.entries()) {
    const index = await addTexture(shape.document, path, bundle);
    if (index !== undefined) shape.materials.set(`${number}`, clay({ baseColorFactor: undefined, baseColorTexture: { index } }));
  }
  let [hasColors, hasUvs] = [false, false];
  const cornerOf = (vertex: number): Corner => [vertex, vertex, hasUvs ? vertex : -1, hasColors && shape.materials.size === 0 ? vertex : -1];
  for (const { name, count, properties } of elements) {
    const row = { list: {} } as Row;
    const white = properties.find((property) => property.name === "red")?.type.white ?? 1;
    for (let i = 0; i < count && properties.length > 0; i++) {
      for (const { name, type, countType } of properties) {
        if (!countType) row[name] = next(type);
        else for (let left = next(countType), list: number[] = (row.list[name] = []); left > 0; left--) list.push(next(type));
      }
      const vertices = row.list.vertex_indices ?? row.list.vertex_index ?? [];
      if (name === "vertex") {
        shape.positions.push(row.x, row.y, row.z);
        if ("nx" in row) shape.normals.push(row.nx, row.ny, row.nz);
        if ((hasUvs = "s" in row || "u" in row)) shape.uvs.push(row.s ?? row.u, row.t ?? row.v);
        hasColors = addColor(shape, row, white) >= 0;
      } else if (name === "face") {
        const [corners, color, uvs] = [vertices.map(cornerOf), addColor(shape, row, white), row.list.texcoord];
        corners.forEach((corner, k) => {
          if (color >= 0 && !hasColors && shape.materials.size === 0) corner[3] = color;
          if (uvs?.length === 2 * corners.length) corner[2] = shape.uvs.push(uvs[2 * k], uvs[2 * k + 1]) / 2 - 1;
        });
        shape.addPolygon(corners, `${row.texnumber ?? 0}`);
      } else if (name === "tristrips") {
        // -1 starts a new strip, and every other triangle of one runs backwards.
        for (let k = 0, run = 0; k < vertices.length; k++) {
          run = vertices[k] < 0 ? 0 : run + 1;
          if (run >= 3) shape.addPolygon((run % 2 ? [k - 2, k - 1, k] : [k - 1, k - 2, k]).map((at) => cornerOf(vertices[at])), "0");
        }
      } else if (name === "edge" && "vertex1" in row) {
        shape.addLine(row.vertex1, row.vertex2);
      }
    }
  }
  return shape.toDocument(bundle);
}
