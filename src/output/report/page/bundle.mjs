// Makes one HTML file of src/. Usage: node bundle.mjs NODE_MODULES OUTPUT

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const [packages, output] = process.argv.slice(2).map((path) => resolve(path));
const sources = fileURLToPath(new URL("src", import.meta.url));
/** @type {(name: "esbuild") => typeof import("esbuild")} */
const load = createRequire(packages);

const { outputFiles, metafile } = load("esbuild").buildSync({
  absWorkingDir: sources,
  entryPoints: ["main.ts", "style/main.css"],
  nodePaths: [packages],
  tsconfigRaw: { compilerOptions: { jsx: "react-jsx", jsxImportSource: "preact", strict: true } },
  target: ["es2022", "chrome111", "firefox115", "safari17.2"],
  loader: { ".svg": "dataurl" },
  outdir: "unused",
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
});

/** @param {string} ending */
const built = (ending) => outputFiles.filter((file) => file.path.endsWith(ending))[0].text;

/** @param {string} text */
const allowing = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

function licences() {
  const used = Object.values(metafile.outputs).flatMap((file) => Object.keys(file.inputs));
  const names = used.flatMap((path) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  return [...new Set(names)]
    .sort()
    .map((name) => `${name}\n\n${readFileSync(join(packages, name, "LICENSE"), "utf8").trim()}`)
    .join("\n\n");
}

const [script, style] = [built(".js"), built(".css")];
const policy = [
  "default-src 'none'",
  `script-src ${allowing(script)}`,
  `style-src ${allowing(style)}`,
  "img-src data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
];

/** @type {Record<string, string>} */
const parts = {
  policy: policy.join("; "),
  icon: `data:image/svg+xml;base64,${readFileSync(join(sources, "icon.svg"), "base64")}`,
  style: `<style>${style}</style>`,
  script: `<script>${script}</script>`,
  licences: `<!-- This page includes these libraries.\n\n${licences()}\n-->`,
};
const frame = readFileSync(join(sources, "page.html"), "utf8");
writeFileSync(
  output,
  frame.replace(/\{\{(\w+)\}\}/g, (_, /** @type {string} */ name) => parts[name]),
);
