/** What the core must know of a renderer. */
import * as THREE from "three";
import type { WebGPURenderer } from "three/webgpu";
import type { Call } from "./core.js";

export type Renderer = THREE.WebGLRenderer | WebGPURenderer;

const TONES = new Map<number, string>([
  [THREE.NeutralToneMapping, "neutral"],
  [THREE.ACESFilmicToneMapping, "aces"],
  [THREE.AgXToneMapping, "agx-three"],
  [THREE.ReinhardToneMapping, "filmic"],
]);

export function toneOf(renderer: Renderer): string {
  return TONES.get(renderer.toneMapping) ?? "srgb";
}

/** What the renderer multiplies all light by, before that curve. */
export function gainOf(renderer: Renderer): number {
  return renderer.toneMapping === THREE.NoToneMapping ? 1 : renderer.toneMappingExposure;
}

export function hostCall(renderer: Renderer): Call {
  return ["set_host", "three", toneOf(renderer), 1];
}

/** Null where a picture, or the page, shows behind the subject. */
export function backgroundOf(renderer: Renderer, scene: THREE.Scene): Float32Array | null {
  const color = scene.background ?? (renderer.getClearAlpha() === 1 && (renderer as THREE.WebGLRenderer).getClearColor(new THREE.Color()));
  return color && "isColor" in color ? new Float32Array(color.toArray()) : null;
}
