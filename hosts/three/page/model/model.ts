/** A document as three.js objects. */
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader, type GLTF } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import type { Document } from "./document.js";
import { NO_SHAPE, Refusal, type Bundle } from "./files.js";
import { isBaked } from "./gltf.js";
import { extentOf, type Extent } from "./extent.js";

export interface Model extends Extent {
  /** The middle of the subject is at its origin. */
  root: THREE.Group;
  /** Where that is in the document. */
  center: THREE.Vector3;
  /** The camera of a file that Firefly has lit. */
  camera?: THREE.Camera;
  isBaked: boolean;
  /** Whether light can change it. */
  isLit: boolean;
  triangleCount: number;
}

const BACKDROP_RADII = 2;
const DECODERS = new URL("decoders/", import.meta.url).href;

async function parse(document: Document, renderer: THREE.WebGLRenderer): Promise<GLTF> {
  const manager = new THREE.LoadingManager();
  const draco = new DRACOLoader(manager).setDecoderPath(DECODERS);
  const basis = new KTX2Loader(manager).setTranscoderPath(DECODERS).detectSupport(renderer);
  const loader = new GLTFLoader().setDRACOLoader(draco).setKTX2Loader(basis).setMeshoptDecoder(MeshoptDecoder);
  const lacking = new Promise<never>((_, reject) => {
    manager.onError = (url) => url.startsWith(DECODERS) && reject(new Refusal(`this page's file decoders/${url.slice(DECODERS.length)} could not be loaded`));
  });
  try {
    return await Promise.race([lacking, loader.parseAsync(await document.toGlb().arrayBuffer(), "")]);
  } finally {
    draco.dispose();
    basis.dispose();
  }
}

/** The loader goes on without a picture that it cannot decode. */
async function noteUndecoded({ parser }: GLTF, { json }: Document, bundle: Bundle): Promise<void> {
  const sources = (parser as unknown as { sourceCache: Record<number, Promise<unknown>> }).sourceCache;
  for (const [index, texture] of Object.entries(sources)) await texture.catch(() => bundle.undecoded.add(json.images![+index].name || `picture ${+index + 1}`));
}

function check({ geometry }: THREE.Mesh): void {
  const { index, attributes } = geometry;
  if (index?.array.some((vertex) => vertex >= attributes.position.count)) throw new Refusal("a face or line uses a vertex that the file does not have");
}

export async function loadModel(document: Document, bundle: Bundle, renderer: THREE.WebGLRenderer): Promise<Model> {
  const gltf = await parse(document, renderer);
  const root = new THREE.Group().add(gltf.scene);
  try {
    await noteUndecoded(gltf, document, bundle);
    const drawn = (root.getObjectsByProperty("isObject3D", true) as THREE.Mesh[]).filter(({ geometry }) => geometry?.attributes.position?.count > 0);
    if (drawn.length === 0) throw new Refusal(NO_SHAPE);
    drawn.forEach(check);
    const meshes = drawn.filter(({ isMesh }) => isMesh);
    const { center, ...extent } = extentOf(root, drawn);
    gltf.scene.position.sub(center);
    root.updateMatrixWorld(true);
    const room = new THREE.Box3().expandByPoint(new THREE.Vector3()).expandByScalar(BACKDROP_RADII * extent.radius);
    const backdrops = meshes.filter((mesh) => new THREE.Box3().setFromObject(mesh).containsBox(room));
    if (backdrops.length > 0 && backdrops.length < meshes.length) {
      backdrops.forEach((mesh) => (mesh.visible = false));
      bundle.notes.add("Its backdrop is hidden, since it would shut out the light.");
    }
    const count = (mesh: THREE.Mesh) => ((mesh.geometry.index ?? mesh.geometry.attributes.position).count / 3) * (mesh.count ?? 1);
    const baked = isBaked(document);
    return {
      ...extent,
      root,
      center,
      camera: gltf.cameras.find(({ parent, userData }) => parent && userData.firefly),
      isBaked: baked,
      isLit: meshes.length > 0 && !baked,
      triangleCount: Math.floor(meshes.reduce((sum, mesh) => sum + count(mesh), 0)),
    };
  } catch (error) {
    disposeOf(root);
    throw error;
  }
}

/** Frees what it holds on the graphics card, and its decoded pictures. */
export function disposeOf(root: THREE.Object3D): void {
  root.traverse((object) => {
    const { geometry, material = [], skeleton } = object as Partial<THREE.SkinnedMesh>;
    geometry?.dispose();
    skeleton?.dispose();
    if (object instanceof THREE.InstancedMesh) object.dispose();
    for (const each of [material].flat()) {
      each.dispose();
      for (const texture of Object.values(each).filter((value) => value instanceof THREE.Texture)) {
        texture.dispose();
        if (texture.image instanceof ImageBitmap) texture.image.close();
      }
    }
  });
}
