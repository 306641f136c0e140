import * as THREE from "three";
import { MOMENTS, type Capture } from "./capture.js";
import { TAIL_PLACES, type Call, type Lighting } from "./core.js";
import { Environment } from "./environment.js";
import { setLightSizes, widenHighlights } from "./highlights.js";
import { photoCall } from "./images.js";
import { ROLES, aim, enableShadows, lampFor, rowsIn, type Row } from "./lamps.js";
import { Link, describe, type Settings } from "./link.js";
import { geometryCalls, materialsOf, meshesOf } from "./meshes.js";
import { backgroundOf, gainOf, type Renderer } from "./renderer.js";
import { cameraNumbers, isWithin, lampsCall, lampsOf, rowsOf, type Spot } from "./scene.js";

export interface Goal {
  /** One of `goals`, or a formula. */
  goal?: string;
  /** A photo whose light is matched instead. */
  match?: ImageBitmapSource;
  moving?: boolean;
  settings?: Settings;
}

export interface Options extends Goal {
  renderer: Renderer;
  scene: THREE.Scene;
  camera: THREE.Camera;
  /** What to light; all else only casts shadows. By default, the whole scene. */
  subject?: THREE.Object3D;
  /** The side of a shadow map: 2048 texels by default. */
  shadowSize?: number;
}

const WORK_SECONDS = 0.008;
const TAIL_RADII = 1.1;
const RIG_BYTES = 1 << 17; // a director's six lights take a quarter of it at most
const LEAST_METALNESS = 0.3;

/** Lights that adapt to the camera. It adds itself to the scene; call `update` in each frame. */
export class Firefly extends THREE.Group {
  camera: THREE.Camera;
  spot: Spot | null = null;
  /** The share of a moving light's loop that is drawn. */
  tail = 0;
  /** Whether the subject is read again whenever a search can start, as one that deforms must be. */
  isDeforming = false;
  onError: (error: Error) => void = console.error;
  /** Resolves when the first lights stand. */
  readonly ready: Promise<void>;

  private readonly link: Link;
  private readonly environment: Environment;
  private readonly lamps = new Map<string, THREE.Light>();
  private readonly line = new THREE.Line(new THREE.BufferGeometry(), new THREE.LineBasicMaterial({ color: 0xffd966 }));
  private readonly bounds = new THREE.Sphere();
  private subject: THREE.Object3D;
  private lighting?: Lighting;
  private rows: Row[] = [];
  private waiting: Call[] = [];
  private hasScenery = false;
  private hasMetal = false;
  private moves = false;
  private directing = 0;
  private seconds = 0;

  constructor(private readonly options: Options) {
    super();
    this.name = "Firefly";
    this.camera = options.camera;
    this.subject = options.subject ?? options.scene;
    this.link = new Link(options.renderer);
    this.environment = new Environment(options.renderer, options.scene);
    this.line.frustumCulled = this.line.visible = false;
    options.scene.add(this.add(this.line));
    this.refresh();
    this.ready = this.setGoal(options).then(() => this.snap());
  }

  /** Known once it is ready. */
  get goals(): string[] {
    return this.link.goals;
  }

  get isSettled(): boolean {
    return this.waiting.length === 0 && (this.lighting?.isSettled ?? false);
  }

  /** Why the last search failed, as when the camera looks away. The lights stay as they were. */
  get searchError(): string {
    return this.lighting?.searchError ?? "";
  }

  /** Rejects, and changes nothing, for an unknown goal or a photo with no shading. */
  async setGoal({ goal = "reveal", match, moving = false, settings }: Goal): Promise<void> {
    const photo = match ? [await photoCall(match)] : [];
    await this.link.send([...photo, ["set_goal", match ? "match" : goal, describe(settings), +moving]]);
    this.moves = moving;
  }

  /** The lights glide over to another subject. */
  focus(subject: THREE.Object3D): void {
    this.subject = subject;
    this.refresh(true);
  }

  /** Call it after adding, removing or reshaping meshes. A subject that only moves needs none. */
  refresh(isNewSubject = false): void {
    const meshes = meshesOf(this.options.scene);
    const box = meshes.reduce((all, mesh) => all.expandByObject(mesh), new THREE.Box3());
    box.getBoundingSphere(this.bounds);
    enableShadows(this.options.renderer, meshes);
    this.hasScenery = meshes.some((mesh) => !isWithin(mesh, this.subject));
    const materials = meshes.filter((mesh) => isWithin(mesh, this.subject)).flatMap(materialsOf);
    materials.forEach(widenHighlights);
    this.hasMetal = materials.some(({ metalness = 0 }) => metalness > LEAST_METALNESS);
    this.waiting = geometryCalls(meshes, this.subject, isNewSubject);
  }

  /** It never waits: the lights are those that the worker last gave. */
  update(seconds = performance.now() / 1000): void {
    this.seconds = seconds;
    if (this.link.isBusy || this.directing > 0 || !this.lighting) return;
    if (this.isDeforming && this.lighting.isReady && this.waiting.length === 0) this.refresh();
    this.direct(false).catch((error) => this.onError(error));
  }

  /** For a cut, or a single picture: resolves when the lights are those for the present view. */
  async snap(seconds = this.seconds): Promise<void> {
    this.seconds = seconds;
    await this.direct(true);
  }

  /** The present lights, over their whole loop. `host`, such as "gltf-three", fits them to another tool's limits. */
  async capture(host: string | null = null): Promise<Capture> {
    const seeks = Array.from({ length: MOMENTS }, (_, index): Call => ["seek", index / MOMENTS]);
    const { lighting, outputs } = await this.link.send([["capture", host, new Float32Array(1)], ...seeks]);
    const [[seconds], ...moments] = outputs;
    const subject = new THREE.Sphere(new THREE.Vector3(...lighting.subject), lighting.subject[3]);
    return { seconds, moments: moments.slice(0, seconds ? MOMENTS : 1).map(rowsIn), subject };
  }

  /** The present lights as the text of a rig file, which the command line and the other packages open. */
  async rig(): Promise<string> {
    const { outputs } = await this.link.send([["capture", null, new Float32Array(1)], ["print_rig", new Uint8Array(RIG_BYTES), RIG_BYTES]]);
    return new TextDecoder().decode(outputs[1]).split("\0")[0];
  }

  /** A renderer calls it before it draws the scene. */
  updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    setLightSizes(this.rows);
  }

  dispose(): void {
    this.onError = () => undefined;
    this.link.close();
    this.environment.dispose();
    setLightSizes([]);
    this.removeFromParent();
    this.lamps.forEach((lamp) => lamp.dispose());
    this.line.geometry.dispose();
    this.line.material.dispose();
  }

  private async direct(isCut: boolean): Promise<void> {
    const { renderer, scene } = this.options;
    this.directing++;
    const surround = await this.environment.lamps().finally(() => this.directing--);
    const gain = gainOf(renderer);
    const lamps = [...lampsOf(scene, this), ...surround];
    const camera = cameraNumbers(this.camera, this.bounds.center, this.spot);
    this.subject.updateWorldMatrix(true, false);
    const { lighting, outputs } = await this.link.send([
      ...this.waiting.splice(0),
      ["set_background", backgroundOf(renderer, scene)],
      lampsCall(lamps, lamps.map((lamp) => lamp.intensity * gain)),
      ["update", this.seconds, camera, rowsOf(this.subject.matrixWorld), +isCut, isCut ? Infinity : WORK_SECONDS],
      ["tail", this.tail, TAIL_RADII, new Float32Array(3 * TAIL_PLACES), TAIL_PLACES],
    ]);
    this.show((this.lighting = lighting), outputs[0], gain);
  }

  private show({ rows, subject }: Lighting, tail: Float32Array, gain: number): void {
    const width = (this.hasScenery ? 2.5 : 1.1) * subject[3];
    this.lamps.forEach((lamp) => (lamp.visible = false));
    for (const row of (this.rows = rowsIn(rows))) {
      const key = `${row.id} ${row.type}`;
      const lamp = this.lamps.get(key) ?? lampFor(row.type, this.options.shadowSize);
      if (!this.lamps.has(key)) this.lamps.set(key, lamp);
      Object.assign(lamp, { name: `Firefly ${ROLES[row.role]}`, visible: true, castShadow: row.shadows > 0 });
      aim(lamp, row, gain, width, Math.max(2 * this.bounds.radius, width));
      if (!lamp.parent) this.add(lamp);
    }
    const ambient = [...this.lamps.values()].find((lamp) => lamp.visible && lamp instanceof THREE.AmbientLight);
    this.environment.mirror(this.hasMetal ? ambient : undefined);
    this.line.visible = this.moves && this.tail > 0;
    const places = this.line.geometry.attributes.position as THREE.BufferAttribute | undefined;
    if (places) places.copyArray(tail).needsUpdate = true;
    else this.line.geometry.setAttribute("position", new THREE.BufferAttribute(tail, 3));
  }
}
