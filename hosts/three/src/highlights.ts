/** A three.js light is a point, whose highlight on polished metal is a speck. Firefly's have a size, so the subject's
 * glossy materials get a few lines of GLSL that widen the highlights of those lights alone, as fly_ggx_specular does. */
import * as THREE from "three";
import type { Row } from "./lamps.js";
import type { Material } from "./meshes.js";

const MOST_LIGHTS = 6;
const MATTE_ROUGHNESS = 0.6; // from here on a light's size does not show
const INCLUDE = "#include <lights_physical_pars_fragment>";

// A shader knows a light only by its direction. `w` is what the light adds to the fourth power of the roughness.
const WIDENING = `
uniform vec4 fireflyLights[${MOST_LIGHTS}];
PhysicalMaterial fireflyWidened(PhysicalMaterial material, vec3 toLight) {
  vec3 inWorld = (vec4(toLight, 0.0) * viewMatrix).xyz;
  float added = 0.0;
  for (int i = 0; i < ${MOST_LIGHTS}; i++) added = max(added, step(0.99999, dot(inWorld, fireflyLights[i].xyz)) * fireflyLights[i].w);
  material.roughness = sqrt(sqrt(min(pow4(material.roughness) + added, 1.0)));
  #ifdef USE_CLEARCOAT
    material.clearcoatRoughness = sqrt(sqrt(min(pow4(material.clearcoatRoughness) + added, 1.0)));
  #endif
  return material;
}
#undef RE_Direct
#define RE_Direct(light, at, normal, toEye, coat, material, sum) RE_Direct_Physical(light, at, normal, toEye, coat, fireflyWidened(material, light.direction), sum)
`;

/** One for all materials, since scenes may share them. It is set before each scene is drawn. */
const fireflyLights = { value: new Float32Array(4 * MOST_LIGHTS) };
const widened = new WeakSet<Material>();

export function widenHighlights(material: Material): void {
  const isGlossy = material.roughnessMap || material.clearcoat || (material.roughness ?? 1) < MATTE_ROUGHNESS;
  if (!material.isMeshStandardMaterial || !isGlossy || widened.has(material)) return;
  const { onBeforeCompile, customProgramCacheKey } = material;
  widened.add(material);
  material.onBeforeCompile = (shader, renderer) => {
    onBeforeCompile.call(material, shader, renderer);
    shader.uniforms.fireflyLights = fireflyLights;
    shader.fragmentShader = shader.fragmentShader.replace(INCLUDE, INCLUDE + WIDENING);
  };
  // The default key is the text of the hook, which would now be the same for all.
  material.customProgramCacheKey = () => `${customProgramCacheKey.call(material)} ${onBeforeCompile}`;
  material.needsUpdate = true;
}

export function setLightSizes(rows: Row[]): void {
  const directional = rows.filter(({ type }) => type === "directional").slice(0, MOST_LIGHTS);
  const numbers = directional.flatMap(({ direction, size }) => [...direction.clone().negate(), 0.2 * Math.tan(THREE.MathUtils.degToRad(size)) ** 2]);
  fireflyLights.value.fill(0).set(numbers);
}
