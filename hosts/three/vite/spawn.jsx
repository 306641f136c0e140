export { spawn } from "../dist/spawn.js";
