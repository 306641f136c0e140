/** Prints the codes of the Khronos validator's errors for each file. */
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const [tools, ...files] = process.argv.slice(2);
const validator = createRequire(`${tools}/`)("gltf-validator");
const codes = [];
for (const file of files) {
  const externalResourceFunction = (uri) => readFile(join(dirname(file), decodeURIComponent(uri)));
  const { issues } = await validator.validateBytes(await readFile(file), { externalResourceFunction, maxIssues: 0, ignoredIssues: ["UNUSED_OBJECT"] });
  codes.push([...new Set(issues.messages.filter(({ severity }) => severity === 0).map(({ code }) => code))]);
}
console.log(JSON.stringify(codes));
