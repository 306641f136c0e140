import js from "@eslint/js";
import typescript from "typescript-eslint";

const names = "URL console performance process WebAssembly";

export default typescript.config({ ignores: ["dist"] }, js.configs.recommended, typescript.configs.recommended, {
  languageOptions: { globals: Object.fromEntries(names.split(" ").map((name) => [name, "readonly"])) },
});
