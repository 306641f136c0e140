/** The list from which a goal or the photo is chosen. */
import { GOALS } from "./goals.js";

export const PHOTO = "match";

export class GoalList {
  /** The thumbnails that are scrolled into sight, by goal. */
  readonly inSight = new Map<string, HTMLCanvasElement>();
  onScroll = () => {};
  private readonly photo: HTMLElement;

  constructor(
    private readonly list: HTMLFieldSetElement,
    private readonly template: HTMLTemplateElement,
  ) {
    const observer = new IntersectionObserver((changes) => {
      for (const { target, isIntersecting } of changes) {
        const goal = target.querySelector("input")!.value;
        if (isIntersecting) this.inSight.set(goal, target.querySelector("canvas")!);
        else this.inSight.delete(goal);
      }
      this.onScroll();
    });
    this.photo = this.addEntry(PHOTO, "", "Matches the light of this photo.");
    this.photo.hidden = true;
    for (const [group, goals] of Object.entries(GOALS)) {
      list.append(Object.assign(document.createElement("h2"), { textContent: group }));
      for (const [goal, line] of Object.entries(goals)) observer.observe(this.addEntry(goal, goal[0].toUpperCase() + goal.slice(1), line));
    }
    this.chosen = "reveal";
  }

  get chosen(): string {
    return this.list.querySelector<HTMLInputElement>(":checked")!.value;
  }

  set chosen(goal: string) {
    this.list.querySelector<HTMLInputElement>(`[value="${goal}"]`)!.checked = true;
  }

  /** It stays in the list, and is in use only while it is the chosen one. */
  showPhoto(name: string, photo: ImageBitmap): void {
    const canvas = this.photo.querySelector("canvas")!;
    const side = Math.min(photo.width, photo.height);
    const context = Object.assign(canvas.getContext("2d")!, { imageSmoothingQuality: "high", globalCompositeOperation: "copy" });
    context.drawImage(photo, (photo.width - side) / 2, (photo.height - side) / 3, side, side, 0, 0, canvas.width, canvas.height);
    this.photo.querySelector("strong")!.textContent = name;
    this.photo.hidden = false;
    this.photo.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.chosen = PHOTO;
  }

  private addEntry(goal: string, title: string, line: string): HTMLElement {
    const entry = this.template.content.firstElementChild!.cloneNode(true) as HTMLElement;
    entry.querySelector("input")!.value = goal;
    entry.querySelector("strong")!.textContent = title;
    entry.querySelector("span")!.textContent = line;
    return this.list.appendChild(entry);
  }
}
