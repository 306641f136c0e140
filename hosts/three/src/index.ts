export { Firefly, type Goal, type Options } from "./firefly.js";
export type { Settings } from "./link.js";
export type { Renderer } from "./renderer.js";
export type { Capture } from "./capture.js";
export type { Spot } from "./scene.js";
export { FireflyStage, type Actor, type Mood, type StageOptions } from "./stage.js";
