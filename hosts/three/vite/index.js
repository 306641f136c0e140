// The entry for development servers. Vite 7's bundles a package into a folder of its own, where the worker is not.
// But it leaves a .jsx file, and so all that this imports, in place.
import { Link } from "../dist/link.js";
import { spawn } from "./spawn.jsx";

Link.spawn = spawn;
export * from "../dist/index.js";
