/** Adds lights and a camera to a glTF, marked as the command line marks its own, so that either replaces the other's. */
import * as THREE from "three";
import type { Capture } from "../../src/index.js";
import { LIGHTS, type Document, type Item, type Node } from "./document.js";
import { dullPolishedMetal } from "./metal.js";

const MARK = { extras: { firefly: true } };
const ROLES = ["key", "fill", "back", "ambient", "extra"];

const isMarked = (item?: Item) => Boolean(item?.extras?.firefly);

/** Only what stands at the end of a list can go without moving the user's things. Any other node loses its camera. */
function forgetEarlier({ json }: Document): void {
  const dropLast = (list: Item[] = []) => {
    while (isMarked(list.at(-1))) list.pop();
  };
  const { nodes = [] } = json;
  nodes.filter(isMarked).forEach((node) => delete node.camera);
  json.animations = json.animations?.filter((animation) => !isMarked(animation));
  const first = nodes.findIndex(isMarked);
  const own = first < 0 ? [] : nodes.slice(first);
  if (own.every((node) => isMarked(node) && !node.children?.some((child) => child < first)) && !nodes.slice(0, first).some((node) => node.children?.some((child) => isMarked(nodes[child])))) {
    json.scenes!.forEach((scene) => (scene.nodes = scene.nodes?.filter((index) => !isMarked(nodes[index]))));
    dropLast(nodes);
  }
  [json.cameras, json.accessors, json.bufferViews].forEach((list) => dropLast(list));
}

/** The page's world is the document's, less `center`. */
export async function litGlb(source: Document, center: THREE.Vector3, { seconds, moments }: Capture, camera: THREE.PerspectiveCamera): Promise<Blob> {
  const document = source.copy();
  const { json } = document;
  forgetEarlier(document);
  await dullPolishedMetal(document);
  const addNode = (node: Node) => document.add("nodes", { ...node, ...MARK });
  const addTrack = (values: number[][]) => {
    const accessor = document.addAccessor(Float32Array.from(values.flat()), values[0].length, "other");
    [json.accessors!, json.bufferViews!].forEach((list) => Object.assign(list.at(-1)!, MARK));
    return accessor;
  };
  const children: number[] = [];
  (json.scenes![json.scene!].nodes ??= []).push(addNode({ name: "Firefly", translation: center.toArray(), children }));

  const perspective = { yfov: THREE.MathUtils.degToRad(camera.fov), aspectRatio: camera.aspect, znear: camera.near, zfar: camera.far };
  const lens = document.add("cameras", { name: "Firefly camera", type: "perspective", perspective, ...MARK });
  children.push(addNode({ name: "Firefly camera", camera: lens, translation: camera.position.toArray(), rotation: camera.quaternion.toArray() }));

  document.use(LIGHTS);
  // The model's own stay in the list, since its clips may point at them. No node holds them.
  const lights = ((((json.extensions ??= {})[LIGHTS] ??= {}).lights ??= []) as Item[]);
  while (isMarked(lights.at(-1))) lights.pop();
  const loop = [...moments, moments[0]];
  const input = seconds > 0 ? addTrack(loop.map((_, k) => [(k * seconds) / moments.length])) : undefined;
  const animation = { name: "Firefly", channels: [] as object[], samplers: [] as object[], ...MARK };
  moments[0].forEach((first, index) => {
    const name = `Firefly ${ROLES[first.role]}`;
    const intensity = moments.reduce((sum, rows) => sum + rows[index].intensity, 0) / moments.length;
    const range = first.type === "directional" || first.range === Infinity ? undefined : first.range;
    const light = { name, type: first.type, color: first.color.toArray().map((value) => Math.min(value, 1)), intensity, range, ...MARK };
    const tracks = {
      translation: loop.map((rows) => rows[index].position.toArray() as number[]),
      rotation: loop.map((rows) => new THREE.Quaternion().setFromUnitVectors(new THREE.Vector3(0, 0, -1), rows[index].direction.clone().normalize()).toArray() as number[]),
    };
    const node = addNode({ name, translation: tracks.translation[0], rotation: tracks.rotation[0], extensions: { [LIGHTS]: { light: lights.push(light) - 1 } } });
    children.push(node);
    for (const [path, values] of input === undefined ? [] : Object.entries(tracks)) {
      animation.channels.push({ sampler: animation.samplers.push({ input, output: addTrack(values) }) - 1, target: { node, path } });
    }
  });
  if (input !== undefined) document.add("animations", animation);
  return document.toGlb();
}
