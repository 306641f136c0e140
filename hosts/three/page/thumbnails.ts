/** The user's model under each goal, solved in a worker of its own so that the view stays live. */
import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { Firefly } from "../src/index.js";
import { fit, setAspect, setDepthRange } from "./framing.js";
import type { Model } from "./model/model.js";
import type { View } from "./view.js";

const SHADOW_SIZE = 512;
const FILLED = 0.94;

export class Thumbnails {
  private readonly scene = new THREE.Scene();
  private readonly camera = new THREE.PerspectiveCamera();
  private firefly?: Firefly;
  private readonly current = new Set<string>();
  private generation = 0;
  private isWorking = false;
  private isDisposed = false;

  /** `wanted` has the canvases to draw, by goal. */
  constructor(
    private readonly view: View,
    private readonly model: Model,
    private readonly wanted: Map<string, HTMLCanvasElement>,
  ) {
    this.scene.add(clone(model.root));
    setAspect(this.camera, 1);
    this.follow();
  }

  /** For a new view or background. */
  renew(): void {
    this.generation++;
    this.current.clear();
    this.follow();
    this.fill();
  }

  /** Draws those that are wanted and out of date, one at a time. */
  async fill(): Promise<void> {
    if (this.isWorking || this.isDisposed) return;
    this.isWorking = true;
    try {
      for (let next; (next = [...this.wanted].find(([goal]) => !this.current.has(goal))); ) {
        const [[goal, canvas], { generation }] = [next, this];
        await this.light(goal);
        if (this.isDisposed) return;
        if (generation !== this.generation) continue;
        this.draw(canvas);
        this.current.add(goal);
      }
    } catch (error) {
      if (!this.isDisposed) console.error(error);
    } finally {
      this.isWorking = false;
    }
  }

  dispose(): void {
    this.isDisposed = true;
    this.firefly?.dispose();
    this.scene.traverse((object) => (object as Partial<THREE.SkinnedMesh>).skeleton?.dispose());
  }

  private async light(goal: string): Promise<void> {
    const { view, scene, camera, firefly } = this;
    if (!firefly) return (this.firefly = new Firefly({ renderer: view.renderer, scene, camera, goal, shadowSize: SHADOW_SIZE })).ready;
    await firefly.setGoal({ goal });
    await firefly.snap();
  }

  private follow(): void {
    this.scene.background = this.view.scene.background;
    this.camera.quaternion.copy(this.view.camera.quaternion);
    fit(this.camera, this.model, FILLED);
    setDepthRange(this.camera, this.model);
  }

  /** Tone mapping acts only on the screen, so it borrows a corner of the view, which is drawn again before it shows. */
  private draw(canvas: HTMLCanvasElement): void {
    const { renderer } = this.view;
    const [screen, whole] = [renderer.domElement, renderer.getViewport(new THREE.Vector4())];
    const side = Math.min(canvas.width, screen.width, screen.height);
    const corner = new THREE.Vector4(0, 0, side, side).divideScalar(renderer.getPixelRatio());
    renderer.setViewport(corner);
    renderer.setScissor(corner);
    renderer.setScissorTest(true);
    renderer.render(this.scene, this.camera);
    renderer.setScissorTest(false);
    renderer.setViewport(whole);
    const context = Object.assign(canvas.getContext("2d")!, { globalCompositeOperation: "copy" });
    context.drawImage(screen, 0, screen.height - side, side, side, 0, 0, canvas.width, canvas.height);
    canvas.classList.add("drawn");
    this.view.draw();
  }
}
