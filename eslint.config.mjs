import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    // These files share one scope, so tsc checks their names.
    files: ["src/report/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  {
    files: ["tests/page/*"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
