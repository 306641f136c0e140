/** Serves a folder on loopback, runs a script in an empty page of it or works the demo, and prints the result. */
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join } from "node:path";

const [tools, root, script, ...files] = process.argv.slice(2);
const { chromium } = createRequire(`${tools}/`)("playwright-core");
const imports = {
  three: "/node_modules/three/build/three.module.js",
  "three/addons/": "/node_modules/three/examples/jsm/",
  "firefly-three": "/node_modules/firefly-three/dist/index.js",
};
const types = { ".js": "text/javascript", ".html": "text/html" };
const server = createServer(async (request, response) => {
  const path = new URL(request.url, "http://localhost").pathname;
  const empty = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  const content = path === "/empty.html" ? empty : await readFile(join(root, path)).catch(() => null);
  response.writeHead(content ? 200 : 404, { "content-type": types[extname(path)] ?? "application/octet-stream" }).end(content);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
try {
  const page = await browser.newPage({ viewport: { width: 480, height: 360 } });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => (console.error(error), (process.exitCode = 1)));
  const isDemo = script === "demo";
  await page.goto(`http://127.0.0.1:${server.address().port}/${isDemo ? "demo/index.html" : "empty.html"}`);
  const result = isDemo ? [] : await page.evaluate(async (name) => (await import(name)).result, `/${script}`);
  for (const file of files) {
    await page.waitForSelector("option", { state: "attached" });
    const [name, bytes] = [file.split("/").pop(), [...(await readFile(file))]];
    await page.evaluate(([name, bytes]) => {
      const dataTransfer = new window.DataTransfer();
      dataTransfer.items.add(new window.File([new Uint8Array(bytes)], name));
      window.dispatchEvent(new window.DragEvent("drop", { dataTransfer }));
    }, [name, bytes]);
    result.push(await page.locator("#status", { hasText: name }).textContent());
    await page.screenshot({ path: `${file}.shot.png` });
  }
  console.log(JSON.stringify(result));
} finally {
  await browser.close();
  server.close();
}
