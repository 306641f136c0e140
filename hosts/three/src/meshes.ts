/** three.js meshes, as calls of the core. */
import * as THREE from "three";
import { pack, type Call } from "./core.js";
import { pixelsOf, type Pixels } from "./images.js";
import { MATERIAL } from "./layouts.js";
import { isWithin, rowsOf } from "./scene.js";

type Attribute = THREE.BufferAttribute | THREE.InterleavedBufferAttribute;
export type Material = THREE.Material & Partial<Omit<THREE.MeshPhysicalMaterial, keyof THREE.Material>> & { lights?: boolean };

/** A run of a geometry's indices, and where it is drawn. */
interface Draw {
  start: number;
  count: number;
  material?: Material;
  instances: { matrix: THREE.Matrix4; color?: THREE.Color }[];
}

const TEXTURE_SIDE = 128;
const LIT = ["isMeshStandardMaterial", "isMeshPhongMaterial", "isMeshLambertMaterial", "isMeshToonMaterial"];
const UNLIT = ["isMeshBasicMaterial", "isShadowMaterial"];
const texels = new WeakMap<object, Pixels>();

export function materialsOf(mesh: THREE.Mesh): Material[] {
  return [mesh.material].flat();
}

function isLit(material: Material): boolean {
  const isOneOf = (kinds: string[]) => kinds.some((kind) => kind in material);
  return isOneOf(LIT) || (material.lights === true && !isOneOf(UNLIT));
}

export function isGlass({ transparent, opacity = 1, transmission = 0 }: Material): boolean {
  return (transparent && opacity < 0.5) || transmission > 0.5;
}

/** Those that light can fall on. The rest are skies, mirrors, shadow catchers, helpers and the like. */
export function meshesOf(root: THREE.Object3D): THREE.Mesh[] {
  const meshes: THREE.Mesh[] = [];
  root.updateWorldMatrix(true, true);
  root.updateMatrixWorld(true);
  root.traverseVisible((object) => {
    if (object instanceof THREE.Mesh && object.geometry.attributes.position && materialsOf(object).some(isLit)) meshes.push(object);
  });
  return meshes;
}

function floatsOf(attribute: Attribute | undefined, width: number): Float32Array | null {
  if (!attribute) return null;
  const values = new Float32Array(attribute.count * width);
  for (let i = 0; i < values.length; i++) values[i] = attribute.getComponent(Math.floor(i / width), i % width);
  return values;
}

/** A posed mesh's stored normals are those of its rest, so they are found anew. */
function shapeOf(mesh: THREE.Mesh): THREE.BufferGeometry {
  if (!(mesh instanceof THREE.SkinnedMesh) && !mesh.morphTargetInfluences?.some(Boolean)) return mesh.geometry;
  const { count } = mesh.geometry.attributes.position;
  const [posed, vertex] = [new Float32Array(3 * count), new THREE.Vector3()];
  for (let i = 0; i < count; i++) mesh.getVertexPosition(i, vertex).toArray(posed, 3 * i);
  const shape = new THREE.BufferGeometry().setIndex(mesh.geometry.index);
  shape.setAttribute("position", new THREE.BufferAttribute(posed, 3)).computeVertexNormals();
  return shape;
}

/** A map's pixels and its uvs, or nothing if it cannot be read, as a compressed one cannot. */
function readMap(geometry: THREE.BufferGeometry, map?: THREE.Texture | null): { pixels: Pixels; uvs: Float32Array } | undefined {
  const image = map?.image as ImageBitmap;
  const isDrawable = [ImageBitmap, HTMLImageElement, HTMLCanvasElement, OffscreenCanvas].some((kind) => image instanceof kind);
  const uvs = map && isDrawable && image.width > 0 && floatsOf(geometry.attributes[map.channel ? `uv${map.channel}` : "uv"], 2);
  if (!uvs) return undefined;
  if (!texels.has(image)) texels.set(image, pixelsOf(image, TEXTURE_SIDE));
  const place = new THREE.Vector2();
  map.updateMatrix();
  // They are not wrapped yet, or a triangle that spans a repeat would be squeezed into one.
  for (let i = 0; i < uvs.length; i += 2) {
    place.fromArray(uvs, i).applyMatrix3(map.matrix);
    [uvs[i], uvs[i + 1]] = [place.x, map.flipY ? 1 - place.y : place.y];
  }
  return { pixels: texels.get(image)!, uvs };
}

/** One channel of a map, at the middle of the triangle whose corners start at this index. */
function samplerOf(map: ReturnType<typeof readMap>, channel: number): (indices: Uint32Array, first: number) => number {
  if (!map) return () => 1;
  const [[bytes, width, height], uvs] = [map.pixels, map.uvs];
  return (indices, first) => {
    const texel = (axis: number, side: number) => {
      const mean = (uvs[2 * indices[first] + axis] + uvs[2 * indices[first + 1] + axis] + uvs[2 * indices[first + 2] + axis]) / 3;
      return Math.min(Math.floor((mean - Math.floor(mean)) * side), side - 1) || 0;
    };
    return bytes[4 * (texel(1, height) * width + texel(0, width)) + channel] / 255;
  };
}

/** The core has one metalness and roughness for a mesh, so a mapped one is split into its metal and the rest. */
function finishesOf(geometry: THREE.BufferGeometry, material: Material, indices: Uint32Array) {
  const { metalness = 0, roughness = 0.7, metalnessMap, roughnessMap } = material;
  const [metalMap, roughMap] = [readMap(geometry, metalnessMap), readMap(geometry, roughnessMap)];
  if (!metalMap && !roughMap) return [{ indices, metallic: metalnessMap ? 0 : metalness, roughness }];
  const [metalAt, roughAt] = [samplerOf(metalMap, 2), samplerOf(roughMap, 1)];
  const sums = [0, 1].map(() => ({ corners: [] as number[], metal: 0, rough: 0 }));
  for (let i = 0; i + 2 < indices.length; i += 3) {
    const metal = metalness * metalAt(indices, i);
    const sum = sums[+(metal > 0.5)];
    sum.corners.push(indices[i], indices[i + 1], indices[i + 2]);
    sum.metal += metal;
    sum.rough += roughness * roughAt(indices, i);
  }
  return sums
    .filter(({ corners }) => corners.length > 0)
    .map(({ corners, metal, rough }) => ({ indices: new Uint32Array(corners), metallic: (3 * metal) / corners.length, roughness: (3 * rough) / corners.length }));
}

/** One for each geometry that it holds. */
function batchedDraws(mesh: THREE.BatchedMesh): Draw[] {
  const draws = new Map<number, Draw>();
  for (let id = 0; id < mesh.maxInstanceCount; id++) {
    try {
      if (!mesh.getVisibleAt(id)) continue;
    } catch {
      continue; // three.js has no other way to tell that an id is free
    }
    const shape = mesh.getGeometryIdAt(id);
    const draw: Draw = draws.get(shape) ?? { ...mesh.getGeometryRangeAt(shape)!, material: mesh.material, instances: [] };
    const color = new THREE.Color();
    if (Reflect.get(mesh, "_colorsTexture")) mesh.getColorAt(id, color); // older releases throw if none was set
    draw.instances.push({ matrix: mesh.getMatrixAt(id, new THREE.Matrix4()), color });
    draws.set(shape, draw);
  }
  return [...draws.values()];
}

function drawsOf(mesh: THREE.Mesh): Draw[] {
  if (mesh instanceof THREE.BatchedMesh) return batchedDraws(mesh);
  const instances = !(mesh instanceof THREE.InstancedMesh)
    ? [{ matrix: new THREE.Matrix4() }]
    : Array.from({ length: mesh.count }, (_, index) => ({
        matrix: new THREE.Matrix4().fromArray(mesh.instanceMatrix.array, 16 * index),
        color: mesh.instanceColor ? new THREE.Color().fromBufferAttribute(mesh.instanceColor, index) : undefined,
      }));
  const { groups, drawRange } = mesh.geometry;
  return (Array.isArray(mesh.material) ? groups : [{ start: 0, count: Infinity, materialIndex: 0 }]).map((group) => {
    const start = Math.max(group.start, drawRange.start);
    const end = Math.min(group.start + group.count, drawRange.start + drawRange.count);
    return { start, count: end - start, material: materialsOf(mesh)[group.materialIndex ?? 0], instances };
  });
}

function* callsOf(mesh: THREE.Mesh, fromWorld: THREE.Matrix4, isScenery: boolean): Generator<Call> {
  const { geometry } = mesh;
  const shape = shapeOf(mesh);
  const [points, normals] = [shape.attributes.position, shape.attributes.normal].map((each) => floatsOf(each, 3));
  const colors = floatsOf(geometry.attributes.color, 3);
  const all = geometry.index ? new Uint32Array(geometry.index.array) : new Uint32Array(points!.length / 3).map((_, i) => i);
  const fromMesh = fromWorld.clone().multiply(mesh.matrixWorld);
  for (const { start, count, material, instances } of drawsOf(mesh)) {
    const drawn = all.subarray(start, start + count);
    if (!material?.visible || drawn.length < 3) continue;
    const map = readMap(geometry, material.map);
    const specular = material.specularIntensity ?? Number(!("isMeshLambertMaterial" in material));
    for (const { indices, metallic, roughness } of finishesOf(geometry, material, drawn)) {
      // The core copies the vertices for each instance, so it gets only those that are used.
      const [first, end] = [indices.reduce((a, b) => Math.min(a, b)), indices.reduce((a, b) => Math.max(a, b)) + 1];
      const used = (values: Float32Array | null | undefined, width = 3) => values?.subarray(width * first, width * end) ?? null;
      const vertices = [used(points), used(material.flatShading ? null : normals), used(material.vertexColors ? colors : null), used(map?.uvs, 2)];
      const triangles = indices.map((index) => index - first);
      for (const { matrix, color: tint = new THREE.Color() } of instances) {
        const numbers = pack(MATERIAL, { color: tint.clone().multiply(material.color ?? new THREE.Color()), metallic, roughness, specular });
        yield ["add_mesh", ...vertices, end - first, triangles, Math.floor(indices.length / 3), rowsOf(fromMesh.clone().multiply(matrix)), numbers, +isScenery];
        if (map) yield ["add_texture", ...map.pixels];
        // A subject of nothing but glass must still be seen.
        if (isScenery && isGlass(material)) yield ["mark_glass"];
      }
    }
  }
}

/** The subject's meshes are given in its own coordinates, so that it can move without being read again. */
export function geometryCalls(meshes: THREE.Mesh[], subject: THREE.Object3D | null, isNew: boolean): Call[] {
  const own = subject ? subject.matrixWorld.clone().invert() : new THREE.Matrix4();
  const calls = meshes.flatMap((mesh) => {
    const isScenery = subject !== null && !isWithin(mesh, subject);
    return [...callsOf(mesh, isScenery ? new THREE.Matrix4() : own, isScenery)];
  });
  return [["clear", +isNew], ...calls];
}
