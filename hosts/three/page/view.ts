/** The picture: the model under Firefly's lights, and beside it under the plain light. */
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Firefly, type Goal } from "../src/index.js";
import { fit, setAspect, setDepthRange, turnToFront } from "./framing.js";
import { disposeOf, type Model } from "./model/model.js";
import { biasShadowsTowardsLights } from "./shadows.js";

const TAIL = 0.2;
const MOST_PIXEL_RATIO = 2;
const MOST_PICTURE_SIDE = 4096;

/** What most viewers have: a light at the camera, and a little ambient light. */
function plainLight(): THREE.Group {
  const headlight = new THREE.DirectionalLight(0xffffff, 0.8 * Math.PI);
  headlight.position.set(0, 0, 1);
  return new THREE.Group().add(headlight, new THREE.AmbientLight(0xffffff, 0.15 * Math.PI));
}

export class View {
  readonly renderer: THREE.WebGLRenderer;
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera();
  model?: Model;
  firefly?: Firefly;
  /** The share of the width that has the plain light. */
  split = 0;
  onTurned = () => {};
  onError: (error: Error) => void = console.error;

  private readonly plain = plainLight();
  private controls?: OrbitControls;
  private isAsFramed = true;
  private drawn = "";

  /** Throws without WebGL 2. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    biasShadowsTowardsLights();
    this.plain.visible = false;
    this.scene.add(this.plain);
    new ResizeObserver(() => this.resize()).observe(canvas);
    canvas.addEventListener("dblclick", () => this.frame());
    canvas.addEventListener("webglcontextrestored", () => this.draw());
    this.renderer.setAnimationLoop(() => this.step());
  }

  /** Takes the model over, and frees the last with its worker. Resolves when it is lit. */
  async show(model: Model, goal: Goal): Promise<void> {
    this.firefly?.dispose();
    const former = this.model?.root.removeFromParent();
    const { renderer, scene, camera, canvas } = this;
    this.model = model;
    scene.add(model.root);
    // Baked colours are final, and the lights that come with them are made for no tone mapping.
    renderer.toneMapping = model.isBaked ? THREE.NoToneMapping : THREE.NeutralToneMapping;
    this.frame();
    const shadowSize = Math.min(THREE.MathUtils.ceilPowerOfTwo(1.5 * Math.max(canvas.width, canvas.height)), 2048);
    const firefly = (this.firefly = model.isLit ? new Firefly({ renderer, scene, camera, subject: model.root, shadowSize, ...goal }) : undefined);
    if (firefly) Object.assign(firefly, { tail: TAIL, onError: this.onError });
    try {
      await firefly?.ready;
      this.step();
    } catch (error) {
      if (this.firefly === firefly) throw error;
    } finally {
      if (former) disposeOf(former); // only now, so that the shaders that the two share are not compiled again
    }
  }

  /** A PNG of what is shown, at twice its size on the page. */
  async picture(): Promise<Blob> {
    const { renderer, canvas } = this;
    const ratio = renderer.getPixelRatio();
    renderer.setPixelRatio(Math.min(2, MOST_PICTURE_SIDE / Math.max(canvas.clientWidth, canvas.clientHeight)));
    this.draw();
    const blob = new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
    renderer.setPixelRatio(ratio);
    this.draw();
    return (await blob) ?? Promise.reject(new Error("the browser could not encode the picture"));
  }

  draw(): void {
    const { renderer, scene, camera, firefly, plain } = this;
    if (!this.model) return;
    setDepthRange(camera, this.model);
    renderer.render(scene, camera);
    if (!firefly || this.split === 0) return;
    const size = renderer.getSize(new THREE.Vector2());
    plain.quaternion.copy(camera.quaternion);
    // Metal mirrors ambient light only as an environment, which is then Firefly's.
    const [ambient, intensity] = [plain.children[1] as THREE.AmbientLight, scene.environmentIntensity];
    [ambient.visible, scene.environmentIntensity] = [!scene.environment, ambient.intensity / Math.PI];
    [plain.visible, firefly.visible] = [true, false];
    renderer.setScissor(0, 0, this.split * size.x, size.y);
    renderer.setScissorTest(true);
    renderer.render(scene, camera);
    renderer.setScissorTest(false);
    [plain.visible, firefly.visible, scene.environmentIntensity] = [false, true, intensity];
  }

  private frame(): void {
    const { camera, model } = this;
    if (!model) return;
    this.controls?.dispose(); // it keeps the up that it was made with
    turnToFront(camera, model);
    this.isAsFramed = true;
    this.resize();
    this.controls = Object.assign(new OrbitControls(camera, this.canvas), { minDistance: 0.02 * model.radius, maxDistance: 60 * model.radius });
    this.controls.addEventListener("start", () => (this.isAsFramed = false));
    this.controls.addEventListener("end", () => this.onTurned());
    this.onTurned();
  }

  private resize(): void {
    const [width, height] = [this.canvas.clientWidth || 1, this.canvas.clientHeight || 1];
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, MOST_PIXEL_RATIO));
    setAspect(this.camera, width / height);
    if (this.model && this.isAsFramed) fit(this.camera, this.model);
    this.drawn = "";
  }

  /** A picture that is at rest is not drawn again. */
  private step(): void {
    const { camera, firefly, scene } = this;
    const lamps = (firefly?.getObjectsByProperty("isLight", true) ?? []) as THREE.Light[];
    if (firefly && lamps.length === 0) return;
    firefly?.update();
    const lights = lamps.map(({ visible, position, color, intensity }) => visible && [...position, ...color, intensity].map(Math.fround));
    const state = JSON.stringify([camera.position, camera.quaternion, scene.background, scene.environmentIntensity, this.split, lights]);
    if (state !== this.drawn) this.draw();
    this.drawn = state;
  }
}
