// The worker, for the development server of Vite, which serves a .jsx file from where it is. See src/link.ts.
import "./dist/worker.js";
