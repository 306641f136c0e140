/** The user's files, which are only ever read here in the browser. */

/** Its message is written for the user: it ends the sentence "Cannot open the file: ...". */
export class Refusal extends Error {}

export const CUT_SHORT = "the file is cut short";
export const NO_SHAPE = "it holds nothing to draw";

export function extensionOf(name: string): string {
  return /\.([^.]+)$/.exec(name.toLowerCase().replace(/\.gz$/, ""))?.[1] ?? "";
}

export async function bytesOf(file: File): Promise<Uint8Array<ArrayBuffer>> {
  const buffer = await file.arrayBuffer().catch(() => Promise.reject(new Refusal("the browser could not read it")));
  const bytes = new Uint8Array(buffer);
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b || !/\.gz$/i.test(file.name)) return bytes;
  const response = new Response(file.stream().pipeThrough(new DecompressionStream("gzip")));
  const unpacked = await response.arrayBuffer().catch(() => Promise.reject(new Refusal("its gzip packing is damaged")));
  return new Uint8Array(unpacked);
}

export function textOf(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

export function linesOf(bytes: Uint8Array): string[] {
  return textOf(bytes).replace(/\\\r?\n/g, " ").split(/[\r\n]+/);
}

function partsOf(path: string): string[] {
  return path.normalize().toLowerCase().replaceAll(" ", "_").split(/[\\/]/);
}

/** What came with a model, and what could not be done with it. A path is never fetched. */
export class Bundle {
  readonly missing = new Set<string>();
  readonly undecoded = new Set<string>();
  readonly notes = new Set<string>();
  /** Of a model that has nothing else. */
  points?: { count: number; shown: number };

  constructor(
    readonly model: File,
    readonly files: File[],
  ) {}

  /** Paths go stale, so it takes the file whose own path ends most alike. */
  find(path: string): File | undefined {
    const wanted = partsOf(path).reverse();
    const likeness = (file: File) => [...partsOf(file.webkitRelativePath || file.name).reverse(), null].findIndex((part, i) => part !== wanted[i]);
    const [best] = this.files.filter(likeness).sort((a, b) => likeness(b) - likeness(a));
    if (!best) this.missing.add(path.split(/[\\/]/).pop()!);
    return best;
  }

  lacks(file: File): boolean {
    return [...this.missing].some((name) => partsOf(name)[0] === partsOf(file.name)[0]);
  }
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [Object.defineProperty(file, "webkitRelativePath", { value: entry.fullPath })];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files = [];
  for (let batch; (batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    files.push(...(await Promise.all(batch.filter(({ name }) => !name.startsWith(".")).map(filesUnder))).flat());
  }
  return files;
}

/** With all that is in any folders. */
export async function droppedFiles({ items }: DataTransfer): Promise<File[]> {
  const lists = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(lists)).flat();
}
