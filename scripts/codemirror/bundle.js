// Rebuilds the vendored bundle and its licence file. Run `npm ci && node bundle.js` in this directory.

import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { build } from "esbuild";

process.chdir(import.meta.dirname);
const outputDirectory = "../../arena/maklum_arena/static/vendor/codemirror";

await rm(outputDirectory, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["codemirror.js", "cipher.js"],
  outdir: outputDirectory,
  chunkNames: "chunk-[hash]",
  format: "esm",
  target: "es2022",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  legalComments: "none",
});

const packageDirectories = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
);
const licences = await Array.fromAsync([...packageDirectories].sort(), async (directory) => {
  const { name, version } = JSON.parse(await readFile(join(directory, "package.json"), "utf8"));
  return `${name} ${version}\n\n${(await readFile(join(directory, "LICENSE"), "utf8")).trim()}\n`;
});
await writeFile(join(outputDirectory, "LICENSE"), licences.join(`\n${"-".repeat(80)}\n\n`));
