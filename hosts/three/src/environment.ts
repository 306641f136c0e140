/** `scene.environment`: the user's is measured, and where there is none, metal gets one to mirror. */
import * as THREE from "three";
import type { Renderer } from "./renderer.js";

/** Towards the faces and the corners of a cube. */
const NORMALS = Array.from({ length: 27 }, (_, i) => new THREE.Vector3(i % 3, Math.floor(i / 3) % 3, Math.floor(i / 9)).subScalar(1))
  .filter((way) => way.manhattanLength() % 2)
  .map((way) => way.normalize());
const ROUNDS = 40;
const EVEN_WIDTH = 64; // the least that three.js can prefilter

/** The colours of white matte faces that have those normals. Drawing them works for any kind of texture. */
async function measure(renderer: Renderer, environment: THREE.Texture): Promise<THREE.Color[]> {
  const material = new THREE.MeshPhysicalMaterial({ specularIntensity: 0 });
  const faces = NORMALS.map((normal, index) => {
    const geometry = new THREE.PlaneGeometry().translate(index + 0.5, 0.5, 0);
    geometry.setAttribute("normal", new THREE.Float32BufferAttribute([0, 1, 2, 3].flatMap(() => normal.toArray()), 3));
    return new THREE.Mesh(geometry, material);
  });
  const scene = Object.assign(new THREE.Scene(), { environment }).add(...faces);
  const target = new THREE.WebGLRenderTarget(NORMALS.length, 1, { type: THREE.FloatType, magFilter: THREE.NearestFilter, minFilter: THREE.NearestFilter });
  try {
    if ("init" in renderer) await renderer.init();
    const [former, isXR] = [renderer.getRenderTarget() as THREE.WebGLRenderTarget | null, renderer.xr.enabled];
    renderer.xr.enabled = false;
    renderer.setRenderTarget(target);
    renderer.render(scene, new THREE.OrthographicCamera(0, NORMALS.length, 1, 0, -1, 1));
    renderer.setRenderTarget(former);
    renderer.xr.enabled = isXR;
    const values = await ("init" in renderer
      ? renderer.readRenderTargetPixelsAsync(target, 0, 0, NORMALS.length, 1)
      : renderer.readRenderTargetPixelsAsync(target, 0, 0, NORMALS.length, 1, new Float32Array(4 * NORMALS.length)));
    return NORMALS.map((_, index) => new THREE.Color().fromArray(values, 4 * index));
  } finally {
    [target, material, ...faces.map((face) => face.geometry)].forEach((each) => each.dispose());
  }
}

/** Ambient light for the darkest face, and a light along each normal for the rest. Neighbours overlap, so their strengths
 * are found by Richardson-Lucy deconvolution, which keeps them positive. */
function lampsLike(faces: THREE.Color[]): THREE.Light[] {
  const ambient = new THREE.AmbientLight(0, Math.PI);
  const suns = NORMALS.map(() => new THREE.DirectionalLight(0, Math.PI));
  const spread = (values: number[]) => NORMALS.map((a) => NORMALS.reduce((sum, b, i) => sum + values[i] * Math.max(a.dot(b), 0), 0));
  const totals = spread(NORMALS.map(() => 1));
  for (const channel of ["r", "g", "b"] as const) {
    const least = (ambient.color[channel] = Math.min(...faces.map((face) => face[channel])));
    let strengths = totals;
    for (let round = 0; round < ROUNDS; round++) {
      const factors = spread(spread(strengths).map((value, i) => (faces[i][channel] - least) / (value || 1)));
      strengths = strengths.map((strength, i) => (strength * factors[i]) / totals[i]);
    }
    suns.forEach((sun, i) => (sun.color[channel] = strengths[i]));
  }
  return [ambient, ...suns];
}

export class Environment {
  private even?: THREE.DataTexture;
  private intensities = { former: 1, own: 1 };
  private isLent = false;
  private measured?: { key: string; lamps: Promise<THREE.Light[]> };

  constructor(
    private readonly renderer: Renderer,
    private readonly scene: THREE.Scene,
  ) {}

  /** Lights that stand for the user's environment, as it is now scaled and turned. */
  async lamps(): Promise<THREE.Light[]> {
    const { environment, environmentRotation } = this.scene;
    if (!environment || environment === this.even) return [];
    const key = `${environment.uuid} ${environment.version}`;
    if (this.measured?.key !== key) this.measured = { key, lamps: measure(this.renderer, environment).then(lampsLike) };
    const lamps = await this.measured.lamps;
    lamps.forEach((lamp) => (lamp.intensity = Math.PI * this.scene.environmentIntensity));
    lamps.slice(1).forEach((sun, i) => sun.position.copy(NORMALS[i]).applyEuler(environmentRotation));
    return lamps;
  }

  /** An `AmbientLight` is not mirrored, so it leaves metal black. If the scene has no environment, this makes an even
   * one of the light's white part, and takes that part off the light. With no light, the scene is put back as it was. */
  mirror(ambient?: THREE.Light): void {
    const { scene, intensities } = this;
    if (this.isLent) {
      if (scene.environmentIntensity === intensities.own) scene.environmentIntensity = intensities.former;
      if (scene.environment === this.even) scene.environment = null;
    }
    this.isLent = ambient !== undefined && !scene.environment;
    if (!ambient || !this.isLent) return;
    if (!this.even) {
      this.even = new THREE.DataTexture(new Uint8Array(2 * EVEN_WIDTH ** 2).fill(255), EVEN_WIDTH, EVEN_WIDTH / 2);
      Object.assign(this.even, { name: "Firefly ambient", mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
    }
    const white = Math.min(...ambient.color);
    ambient.color.addScalar(-white);
    intensities.former = scene.environmentIntensity;
    scene.environmentIntensity = intensities.own = (white * ambient.intensity) / Math.PI;
    scene.environment = this.even;
  }

  dispose(): void {
    this.mirror();
    this.even?.dispose();
  }
}
