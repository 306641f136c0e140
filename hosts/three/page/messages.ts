/** What the page says. Names come from users' files, so these strings are only ever set as text. */
import { Refusal, extensionOf, type Bundle } from "./model/files.js";
import type { Model } from "./model/model.js";

export const INVITATION = "Drop your own GLB, glTF, OBJ, PLY or STL here. Drag to turn it.";
export const NO_WEBGL = "This page needs WebGL 2, which is missing or turned off in this browser.";
export const LOST_WEBGL = "The browser took the graphics card away from this page. Reload it, or try a smaller model.";

const MOST_NAMES = 3;
const FOR_THE_COMMAND_LINE = /^(fbx|dae|3mf|off|vt[kp]|pdb\d*|ent|(mm)?cif|gro|pqr|sdf|mol2?|xyz|nii|nrrd|nhdr|mh[ad]|dcm|ccp4|map|mrc|cube?)$/;

const counted = (count: number) => count.toLocaleString("en");
export const quoted = (name: string) => `“${name}”`;

function listed(names: Set<string>): string {
  const shown = [...names].slice(0, MOST_NAMES).map(quoted);
  return new Intl.ListFormat("en-GB").format(names.size > MOST_NAMES ? [...shown, `${names.size - MOST_NAMES} more`] : shown);
}

/** Only a refusal's own words are fit to show. Any other error is a library's, on data that makes no sense to it. */
export function cannotOpen({ name }: File, error: unknown): string {
  if (!(error instanceof Refusal)) console.warn(error);
  const isTooLarge = error instanceof RangeError && /allocation failed|string length|maximum size/i.test(error.message);
  return `Cannot open ${quoted(name)}: ${error instanceof Refusal ? error.message : isTooLarge ? "it is too large for the browser" : "the file is damaged"}.`;
}

export function unknownKind(file: File): string {
  const extension = extensionOf(file.name);
  const cause = FOR_THE_COMMAND_LINE.test(extension)
    ? `this page does not read .${extension} files. Firefly's command line does, and can save them as GLB`
    : /^(mtl|bin)$/.test(extension)
      ? "it is only a part of a model. Drop it together with the OBJ or glTF"
      : extension === "zip"
        ? "unpack it first, and drop the folder here"
        : "it is not a GLB, glTF, OBJ, PLY or STL model, nor a photo";
  return cannotOpen(file, new Refusal(cause));
}

/** What is shown differently from what the file says. */
export function warningsOf({ missing, undecoded }: Bundle): string[] {
  return [
    missing.size > 0 && `Drawn without ${listed(missing)}. Drop ${missing.size > 1 ? "them" : "it"} here to add ${missing.size > 1 ? "them" : "it"}.`,
    undecoded.size > 0 && `Drawn without ${listed(undecoded)}, which could not be decoded.`,
  ].filter((each) => each !== false);
}

export function factsOf({ isBaked, isLit, triangleCount }: Model, { points }: Bundle): string {
  if (points) return `It has no faces, so ${points.shown < points.count ? `${counted(points.shown)} of ` : ""}its ${counted(points.count)} points are drawn as beads.`;
  if (isBaked) return "Its light is baked in, so it is shown as it was saved.";
  return isLit ? `${counted(triangleCount)} triangle${triangleCount === 1 ? "" : "s"}.` : "It has no surface for light to fall on.";
}
