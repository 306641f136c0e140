/** Joins the controls to the view. */
import * as THREE from "three";
import type { Goal } from "../src/index.js";
import { GoalList, PHOTO } from "./goal-list.js";
import { INVITATION, LOST_WEBGL, NO_WEBGL, cannotOpen, factsOf, quoted, unknownKind, warningsOf } from "./messages.js";
import type { Document } from "./model/document.js";
import { Bundle, Refusal, droppedFiles, extensionOf } from "./model/files.js";
import { litGlb } from "./model/lit.js";
import { disposeOf, loadModel } from "./model/model.js";
import { isModel, readModel, turnUp, type Axis } from "./model/read.js";
import { readSample } from "./sample.js";
import { Thumbnails } from "./thumbnails.js";
import { View } from "./view.js";

interface Source {
  document: Document;
  up?: Axis;
}

const REST_MILLISECONDS = 700;

const element = <Kind extends HTMLElement = HTMLInputElement>(id: string) => document.getElementById(id) as Kind;

function complain(message: string): void {
  element("error").textContent = message;
  element("problem").hidden = !message;
}

function showProgress(message: string): void {
  Object.assign(element("progress"), { textContent: message, hidden: !message });
}

let taskCount = 0;

/** Marks the view as busy until this and all other tasks have ended. */
async function track(task: Promise<unknown>): Promise<void> {
  element("view").ariaBusy = String(++taskCount > 0);
  await task.finally(() => (element("view").ariaBusy = String(--taskCount > 0)));
}

function enable(ids: string[], isEnabled: boolean): void {
  ids.forEach((id) => (element(id).disabled = !isEnabled));
}

function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const NEED_LIGHT = ["goals", "open-photo", "compare", "moving", "save-rig", "save-glb"];

class Page {
  private readonly goals = new GoalList(element<HTMLFieldSetElement>("goals"), element<HTMLTemplateElement>("goal"));
  private readonly sample = new Bundle(new File([], "sample"), []);
  private shown?: Source & { bundle: Bundle };
  /** The last that was tried, which may be waiting for more files. */
  private tried?: Bundle;
  private photo?: ImageBitmap;
  private thumbnails?: Thumbnails;
  /** Each new request for a model, or for a goal, overrules those that are under way. */
  private requests = { model: 0, goal: 0 };
  private resting?: number;

  constructor(private readonly view: View) {
    view.onError = (error) => complain(`The lights have stopped: ${error.message}.`);
    view.onTurned = () => this.renewThumbnails();
    this.goals.onScroll = () => this.thumbnails?.fill();
    this.listen();
    this.setBackground();
    track(this.load(this.sample, async () => ({ document: readSample(this.sample) })));
  }

  private get goal(): Goal {
    const [{ chosen }, moving] = [this.goals, element("moving").checked];
    return chosen === PHOTO ? { match: this.photo, moving } : { goal: chosen, moving };
  }

  private listen(): void {
    for (const [button, picker] of [["open-model", "files"], ["open-photo", "photo"]].map((ids) => ids.map((id) => element(id)))) {
      button.onclick = () => picker.click();
      picker.onchange = () => {
        const files = [...picker.files!];
        picker.value = ""; // so that the same file can be chosen again
        if (files.length > 0) track(picker.id === "files" ? this.open(files) : this.match(files[0]));
      };
    }
    window.ondragover = (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", event.dataTransfer?.types.includes("Files"));
    };
    window.ondragleave = () => document.body.classList.remove("dragging");
    window.ondrop = (event) => {
      event.preventDefault();
      document.body.classList.remove("dragging");
      track(droppedFiles(event.dataTransfer!).then((files) => this.open(files), () => complain("The browser could not read what was dropped.")));
    };
    element("goals").onchange = element("moving").onchange = () => track(this.aim().catch(this.view.onError));
    element("compare").onchange = element("split").oninput = () => this.compare();
    element("background").onchange = () => this.setBackground();
    element("up").onchange = () => track(this.turn(element("up").value as Axis));
    element("save-picture").onclick = () => this.save(".png", () => this.view.picture());
    element("save-rig").onclick = () => this.save(".rig.json", async () => new Blob([await this.view.firefly!.rig()], { type: "application/json" }));
    element("save-glb").onclick = () =>
      this.save(".glb", async () => {
        const [{ firefly, model, camera }, { document }] = [this.view, this.shown!];
        return litGlb(document, model!.center, await firefly!.capture("gltf-three"), camera);
      });
  }

  /** A model with its files; or what the last model lacks; or a photo. */
  private async open(files: File[]): Promise<void> {
    const models = files.filter(isModel);
    const waiting = [this.tried, this.shown?.bundle].find((bundle) => files.some((file) => bundle?.lacks(file)));
    const photo = files.find(({ type, name }) => type.startsWith("image/") || /^(png|jpe?g|webp|avif|gif|bmp|hei[cf]|tiff?)$/.test(extensionOf(name)));
    if (models.length > 0 || waiting) {
      const bundle = models.length > 0 ? new Bundle(models[0], files) : new Bundle(waiting!.model, [...files, ...waiting!.files]);
      if (models.length > 1) bundle.notes.add(`It is the first of the ${models.length} models that were given.`);
      await this.load((this.tried = bundle), () => readModel(bundle));
    } else if (photo) {
      await this.match(photo);
    } else if (files.length > 0) {
      complain(unknownKind(files[0]));
    }
  }

  private turn(up: Axis): Promise<void> {
    const { bundle, document } = this.shown!;
    turnUp(document, up);
    return this.load(bundle, async () => ({ document, up }));
  }

  /** A model that cannot be read leaves the last one as it is. */
  private async load(bundle: Bundle, read: () => Promise<Source>): Promise<void> {
    const request = ++this.requests.model;
    const isLatest = () => request === this.requests.model;
    const name = quoted(bundle.model.name);
    complain("");
    showProgress(`Opening ${name}…`);
    await new Promise((resolve) => setTimeout(resolve, 30)); // for the message to be painted
    let source, model;
    try {
      source = isLatest() ? await read() : undefined;
      model = source && isLatest() ? await loadModel(source.document, bundle, this.view.renderer) : undefined;
    } catch (error) {
      if (isLatest()) complain(cannotOpen(bundle.model, error));
    }
    if (source && model && isLatest()) {
      showProgress(`Lighting ${name}…`);
      this.thumbnails?.dispose();
      this.thumbnails = undefined;
      this.shown = { ...source, bundle };
      const lit = this.view.show(model, this.goal);
      this.describe();
      const isLit = await lit.then(() => model.isLit, (error) => void complain(`Cannot light ${name}: ${error.message}.`));
      if (this.view.model !== model) return;
      enable(NEED_LIGHT, Boolean(isLit));
      if (isLit) (this.thumbnails = new Thumbnails(this.view, model, this.goals.inSight)).fill();
      this.compare();
    } else if (model) {
      disposeOf(model.root);
    }
    if (isLatest()) showProgress("");
  }

  private describe(): void {
    const { bundle, up } = this.shown!;
    const [warnings, isSample] = [warningsOf(bundle), bundle === this.sample];
    element("name").textContent = isSample ? "A sample." : bundle.model.name;
    element("status").textContent = isSample ? INVITATION : [factsOf(this.view.model!, bundle), ...warnings, ...bundle.notes].join(" ");
    element("status").classList.toggle("warning", warnings.length > 0);
    element("upright").hidden = !up;
    element("up").value = up ?? "";
    enable(NEED_LIGHT, false);
    enable(["save-picture"], true);
    for (const canvas of document.querySelectorAll<HTMLCanvasElement>(".drawn")) {
      canvas.classList.remove("drawn");
      canvas.getContext("2d")!.reset();
    }
  }

  /** The lights glide to the new goal, unless the user has asked their system for less motion. */
  private async aim(goal = this.goal): Promise<boolean> {
    const [request, { firefly }] = [++this.requests.goal, this.view];
    await firefly?.setGoal(goal).catch((error) => firefly === this.view.firefly && Promise.reject(error));
    if (firefly !== this.view.firefly || request !== this.requests.goal) return false;
    if (matchMedia("(prefers-reduced-motion)").matches) await firefly?.snap().catch(() => undefined);
    return true;
  }

  private async match(file: File): Promise<void> {
    complain("");
    const request = ++this.requests.goal;
    const photo = await createImageBitmap(file).catch(() => undefined);
    if (!photo) return complain(cannotOpen(file, new Refusal("this browser cannot decode the picture. Try a JPEG or PNG")));
    if (!this.view.firefly) return complain(`Cannot match ${quoted(file.name)}: this model cannot be lit anew.`);
    if (request !== this.requests.goal) return;
    try {
      if (!(await this.aim({ match: photo, moving: this.goal.moving }))) return photo.close();
      this.photo?.close();
      this.goals.showPhoto(file.name, (this.photo = photo));
    } catch (error) {
      photo.close();
      complain(`Cannot match ${quoted(file.name)}: ${(error as Error).message}.`);
    }
  }

  private compare(): void {
    const [isOn, percent] = [element("compare").checked && !element("compare").disabled, element("split").valueAsNumber];
    element("comparison").hidden = !isOn;
    element("comparison").style.setProperty("--split", `${percent}%`);
    this.view.split = isOn ? percent / 100 : 0;
  }

  private setBackground(): void {
    const color = element("background").value;
    this.view.scene.background = color ? new THREE.Color(color) : null;
    element("view").classList.toggle("clear", !color);
    this.renewThumbnails();
  }

  private renewThumbnails(): void {
    const { thumbnails } = this;
    clearTimeout(this.resting);
    this.resting = window.setTimeout(() => thumbnails === this.thumbnails && thumbnails?.renew(), REST_MILLISECONDS);
  }

  private async save(ending: string, make: () => Promise<Blob>): Promise<void> {
    const name = `${this.shown!.bundle.model.name.replace(/\.[^.]+(\.gz)?$/i, "")}-${this.view.firefly ? this.goals.chosen : "firefly"}${ending}`;
    await make().then((blob) => download(blob, name), (error) => complain(`Cannot save ${quoted(name)}: ${error.message}.`));
  }
}

function start(): void {
  const canvas = element("view").querySelector("canvas")!;
  element("unstarted").remove();
  element("dismiss").onclick = () => complain("");
  enable([...NEED_LIGHT, "save-picture"], false);
  canvas.addEventListener("webglcontextlost", () => complain(LOST_WEBGL));
  canvas.addEventListener("webglcontextrestored", () => complain(""));
  let view;
  try {
    view = new View(canvas);
  } catch {
    enable(["open-model", "background"], false);
    element("view").ariaBusy = "false";
    return complain(NO_WEBGL);
  }
  new Page(view);
}

start();
