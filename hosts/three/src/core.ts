/** The core's session.h, in WebAssembly. */
import { ROW } from "./layouts.js";

export type Argument = number | string | Float32Array | Uint32Array | Uint8Array | null;
export type Call = [name: string, ...Argument[]];

export const TAIL_PLACES = 32;
const MOST_LAMPS = 256;
/** The argument that a call fills in. */
const OUTPUTS: Record<string, number> = { tail: 2, capture: 1, print_rig: 0 };

export interface Lighting {
  rows: Float32Array;
  /** Its centre and radius. */
  subject: Float32Array;
  gains: Float32Array;
  isSettled: boolean;
  isReady: boolean;
  searchError: string;
}

/** One array of a layout, from its members' values. The rest are 0. */
export function pack<Layout extends { size: number }>(layout: Layout, values: { [Key in keyof Layout]?: number | Iterable<number> }): Float32Array {
  const numbers = new Float32Array(layout.size);
  for (const key in values) {
    const value = values[key] as number | Iterable<number>;
    numbers.set(typeof value === "number" ? [value] : [...value], layout[key] as number);
  }
  return numbers;
}

type Exports = Record<string, (...numbers: number[]) => number>;

export class Session {
  private readonly exports: Exports;
  private readonly memory: WebAssembly.Memory;
  private readonly handle: number;

  constructor(module: WebAssembly.Module) {
    const clock_time_get = (_clock: number, _precision: bigint, at: number) => {
      new DataView(this.memory.buffer).setBigUint64(at, BigInt(Math.round(1e6 * performance.now())), true);
      return 0;
    };
    const { exports } = new WebAssembly.Instance(module, {
      env: { emscripten_notify_memory_growth: () => undefined },
      wasi_snapshot_preview1: { clock_time_get },
    });
    this.memory = exports.memory as WebAssembly.Memory;
    this.exports = exports as Exports;
    this.exports._initialize();
    this.handle = this.exports.fly_session_create();
  }

  private copyIn(value: Exclude<Argument, number | null>): number {
    const bytes =
      typeof value === "string"
        ? new TextEncoder().encode(value + "\0")
        : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    const at = this.exports.malloc(bytes.length + 1) >>> 0;
    if (!at) throw new Error("out of memory");
    new Uint8Array(this.memory.buffer).set(bytes, at);
    return at;
  }

  private text(at: number): string {
    const bytes = new Uint8Array(this.memory.buffer, at);
    return at ? new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))) : "";
  }

  private ask(name: string): number {
    return this.exports["fly_session_" + name](this.handle);
  }

  private floats(at: number, count: number): Float32Array {
    return new Float32Array(this.memory.buffer, at, count).slice();
  }

  /** Returns the bytes of the array that the call fills in, or for "seek" the rows. Throws what the core says. */
  call(...[name, ...values]: Call): Float32Array | undefined {
    const copies: number[] = [];
    try {
      const numbers = values.map((value) =>
        typeof value === "number" ? value : value === null ? 0 : copies[copies.push(this.copyIn(value)) - 1],
      );
      const result = this.exports["fly_session_" + name](this.handle, ...numbers);
      if (result && name !== "print_rig") throw new Error(this.text(this.ask("error")));
      if (name in OUTPUTS) return this.floats(numbers[OUTPUTS[name]], (values[OUTPUTS[name]] as Float32Array).byteLength / 4);
      return name === "seek" ? this.lighting().rows : undefined;
    } finally {
      copies.forEach((at) => this.exports.free(at));
    }
  }

  names(list: string): string[] {
    const title = this.copyIn(list);
    const names = [];
    for (let at; (at = this.exports.fly_session_name(title, names.length)); ) names.push(this.text(at));
    this.exports.free(title);
    return names;
  }

  lighting(): Lighting {
    return {
      rows: this.floats(this.ask("lights"), ROW.size * this.ask("light_count")),
      subject: this.floats(this.ask("subject"), 4),
      gains: this.floats(this.ask("gains"), MOST_LAMPS),
      isSettled: this.ask("is_settled") !== 0,
      isReady: this.ask("is_ready") !== 0,
      searchError: this.text(this.ask("search_error")),
    };
  }
}
