import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";
import { PLYLoader } from "three/addons/loaders/PLYLoader.js";
import { STLLoader } from "three/addons/loaders/STLLoader.js";
import { Firefly } from "../dist/index.js";

const [goal, moving, files, status] = ["goal", "moving", "files", "status"].map((id) => document.getElementById(id));
const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
renderer.toneMapping = THREE.NeutralToneMapping;
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(30, 1, 0.1, 50);
const controls = new OrbitControls(camera, document.body.appendChild(renderer.domElement));
const holder = new THREE.Group();
scene.add(holder);

function meshOf(geometry) {
  if (!geometry.attributes.normal) geometry.computeVertexNormals();
  const vertexColors = Boolean(geometry.attributes.color);
  return new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color: 0xe8e0d0, roughness: 0.6, vertexColors }));
}

function show(model) {
  const { center, radius } = new THREE.Box3().setFromObject(model, true).getBoundingSphere(new THREE.Sphere());
  if (!(radius > 0)) throw new Error("there is nothing to draw");
  holder.clear().add(model).scale.setScalar(1 / radius);
  holder.position.copy(center).multiplyScalar(-1 / radius);
  camera.position.set(1.2, 0.7, 3.4);
  controls.target.set(0, 0, 0);
  controls.update();
}

/** A glTF finds its buffers and pictures among the files that came with it, and nowhere else. */
async function readGltf(file, all) {
  const manager = new THREE.LoadingManager().setURLModifier((url) => {
    const own = all.find(({ name }) => name === decodeURIComponent(url.split("/").pop()));
    return own ? URL.createObjectURL(own) : /^(data|blob):/.test(url) ? url : "data:,";
  });
  const draco = new DRACOLoader().setDecoderPath(import.meta.resolve("three/addons/libs/draco/gltf/"));
  const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  const model = (await loader.parseAsync(await file.arrayBuffer(), "")).scene;
  model.getObjectsByProperty("isLight", true).forEach((light) => light.removeFromParent());
  return model;
}

const readers = new Map([
  ["glb", readGltf],
  ["gltf", readGltf],
  ["obj", async (file) => new OBJLoader().parse(await file.text())],
  ["ply", async (file) => meshOf(new PLYLoader().parse(await file.arrayBuffer()))],
  ["stl", async (file) => meshOf(new STLLoader().parse(await file.arrayBuffer()).rotateX(-Math.PI / 2))],
]);

show(meshOf(new THREE.TorusKnotGeometry(1, 0.38, 256, 40)));
const firefly = new Firefly({ renderer, scene, camera, moving: true });
firefly.tail = 0.2;
firefly.onError = (error) => (status.textContent = error.message);
let photo;

async function aim(match = photo) {
  await firefly.setGoal({ goal: goal.value, moving: moving.checked, match });
  photo = match;
}

async function open(all) {
  const readerOf = (file) => readers.get(file.name.split(".").pop().toLowerCase());
  const file = all.find(readerOf) ?? all[0];
  try {
    if (readerOf(file)) {
      show(await readerOf(file)(file, all));
      firefly.refresh(true);
    } else {
      await aim(file);
    }
    await firefly.snap();
    status.textContent = file.name;
  } catch (error) {
    status.textContent = `${file.name}: ${error.message}`;
  }
}

goal.onchange = () => aim(null);
moving.onchange = () => aim();
files.onchange = () => files.files.length && open([...files.files]);
window.ondragover = (event) => event.preventDefault();
window.ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer.files.length) open([...event.dataTransfer.files]);
};
(window.onresize = () => {
  renderer.setPixelRatio(window.devicePixelRatio);
  renderer.setSize(window.innerWidth, window.innerHeight);
  camera.aspect = window.innerWidth / window.innerHeight;
  camera.updateProjectionMatrix();
})();
renderer.setAnimationLoop(() => {
  firefly.update();
  renderer.render(scene, camera);
});
await firefly.ready;
goal.append(...firefly.goals.map((name) => new Option(name)));
