import * as THREE from "three";
import { pack, type Call } from "./core.js";
import { aim, enableShadows, lampFor, rowsIn } from "./lamps.js";
import { photoCall } from "./images.js";
import { ACTOR } from "./layouts.js";
import { Link, describe, type Settings } from "./link.js";
import { geometryCalls, meshesOf } from "./meshes.js";
import { gainOf, type Renderer } from "./renderer.js";
import { cameraNumbers, lampsCall, lampsOf } from "./scene.js";

/** The most important is the focus. */
export interface Actor {
  /** At the middle of the head, with the face towards its +Z. */
  head: THREE.Object3D;
  headRadius?: number;
  height?: number;
  importance?: number;
  skin?: THREE.Color;
  bodyAlbedo?: number;
  /** Stops added to its own light. */
  exposure?: number;
}

export interface Mood {
  style?: string;
  /** A photo whose look is taken instead. */
  match?: ImageBitmapSource;
  /** Such as `{ tension: 0.8 }`. */
  settings?: Settings;
}

export interface StageOptions extends Mood {
  renderer: Renderer;
  scene: THREE.Scene;
  camera: THREE.Camera;
  /** The walls and furniture, without the characters. */
  level: THREE.Object3D;
  actors: Actor[];
  budget?: number;
}

const SHADOW_CASTERS = 4;
const SKIN = new THREE.Color(0.45, 0.3, 0.22);

function numbersOf({ head, headRadius = 0.11, height = 1.75, importance = 1, skin = SKIN, bodyAlbedo = 0.25, exposure = 0 }: Actor) {
  const [center, facing] = [head.getWorldPosition(new THREE.Vector3()), head.getWorldDirection(new THREE.Vector3())];
  return [...pack(ACTOR, { head: center, head_radius: headRadius, facing, height, importance, skin, body_albedo: bodyAlbedo, exposure })];
}

/** Lights several characters on a budget of spots. The scene's lights are its practicals, which it may dim. */
export class FireflyStage extends THREE.Group {
  camera: THREE.Camera;
  actors: Actor[];
  onError: (error: Error) => void = console.error;
  /** Resolves when the first lights stand. */
  readonly ready: Promise<void>;

  private readonly link: Link;
  private readonly spots: THREE.Light[];
  private readonly practicals: THREE.Light[];
  private readonly strengths: number[];
  private isOpen = false;
  private seconds = 0;

  constructor(private readonly options: StageOptions) {
    super();
    this.name = "Firefly stage";
    ({ camera: this.camera, actors: this.actors } = options);
    this.link = new Link(options.renderer);
    // Their number never changes, so no shader is compiled in the middle of a scene.
    this.spots = Array.from({ length: options.budget ?? 12 }, (_, index) =>
      Object.assign(lampFor("spot"), { intensity: 0, castShadow: index < SHADOW_CASTERS }),
    );
    this.practicals = lampsOf(options.scene, this);
    this.strengths = this.practicals.map((lamp) => lamp.intensity);
    enableShadows(options.renderer, meshesOf(options.scene));
    options.scene.add(this.add(...this.spots));
    const level = geometryCalls(meshesOf(options.level), null, true);
    this.ready = this.setMood(options).then(() => this.direct(true, level));
  }

  async setMood({ style = "natural", match, settings }: Mood): Promise<void> {
    const photo = match ? [await photoCall(match)] : [];
    await this.link.send([...photo, ["set_mood", match ? "match" : style, describe(settings), this.spots.length, 0]]);
  }

  /** It never waits. */
  update(seconds = performance.now() / 1000): void {
    this.seconds = seconds;
    if (this.isOpen && !this.link.isBusy) this.direct(false).catch((error) => this.onError(error));
  }

  /** For a cut: resolves when the lights are those for the present view. */
  async snap(): Promise<void> {
    await this.direct(true);
  }

  dispose(): void {
    this.onError = () => undefined;
    this.link.close();
    this.removeFromParent();
    this.spots.forEach((spot) => spot.dispose());
    this.practicals.forEach((lamp, index) => (lamp.intensity = this.strengths[index]));
  }

  private async direct(isCut: boolean, first: Call[] = []): Promise<void> {
    const gain = gainOf(this.options.renderer);
    const actors = new Float32Array(this.actors.flatMap(numbersOf));
    const camera = cameraNumbers(this.camera, new THREE.Vector3(...actors.subarray(ACTOR.head, ACTOR.head + 3)));
    const { lighting: { rows, gains } } = await this.link.send([
      ...first,
      lampsCall(this.practicals, this.strengths.map((strength) => strength * gain)),
      ["stage", this.seconds, camera, actors, this.actors.length, +isCut],
    ]);
    const keysFirst = rowsIn(rows).sort((a, b) => a.role - b.role || a.id - b.id);
    this.spots.forEach((spot, index) => (keysFirst[index] ? aim(spot, keysFirst[index], gain, 0, 0) : (spot.intensity = 0)));
    this.practicals.forEach((lamp, index) => (lamp.intensity = this.strengths[index] * gains[index]));
    this.isOpen = true;
  }
}
