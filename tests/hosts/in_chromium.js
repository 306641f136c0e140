/** One Chromium for many checks. It serves folders on loopback, and takes a line of JSON for each step: the body of a
 * function of Playwright's `page`, and its `given` data. It answers each with a line. */
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";

const [tools, root] = process.argv.slice(2);
const { chromium } = createRequire(`${tools}/`)("playwright-core");
const types = { ".js": "text/javascript", ".html": "text/html", ".css": "text/css" };
const seen = { requests: [], errors: [] };
const server = createServer(async (request, response) => {
  const path = new URL(request.url, "http://localhost").pathname;
  const content = await readFile(join(root, path)).catch(() => null);
  response.writeHead(content ? 200 : 404, { "content-type": types[extname(path)] ?? "application/octet-stream" }).end(content);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const origin = `http://127.0.0.1:${server.address().port}`;

const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
try {
  const page = await browser.newPage({ viewport: { width: 480, height: 360 }, reducedMotion: "reduce", baseURL: origin });
  page.setDefaultTimeout(180_000);
  page.on("pageerror", (error) => seen.errors.push(error.stack ?? error.message));
  page.on("request", (request) => seen.requests.push(`${request.method()} ${request.url().replace(origin, "")}`));
  const AsyncFunction = (async () => {}).constructor;
  for await (const line of createInterface({ input: process.stdin })) {
    const { body, given } = JSON.parse(line);
    const result = await AsyncFunction("page", "given", "seen", body)(page, given, seen).catch((error) => void seen.errors.push(error.stack));
    console.log(JSON.stringify({ result: result ?? null, errors: seen.errors.splice(0) }));
  }
} finally {
  await browser.close();
  server.close();
}
