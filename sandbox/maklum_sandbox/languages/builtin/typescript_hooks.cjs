// Makes Node's type stripping accept the imports that tsc and bundlers accept.
const { existsSync, readFileSync } = require("node:fs");
const { registerHooks } = require("node:module");

function listAlternatives(specifier) {
  return [specifier.replace(/\.([cm]?)js$/, ".$1ts"), `${specifier}.ts`, `${specifier}/index.ts`, `${specifier}.js`];
}

registerHooks({
  // "./rules" and "./rules.js" may mean rules.ts.
  resolve(specifier, context, nextResolve) {
    if (specifier.startsWith(".") && context.parentURL) {
      const isSource = (path) => /\.[cm]?[jt]s$/.test(path) && existsSync(new URL(path, context.parentURL));
      specifier = listAlternatives(specifier).find(isSource) ?? specifier;
    }
    return nextResolve(specifier, context);
  },
  // `npm init` writes "type": "commonjs", under which tsc converts `import` and Node rejects it.
  load(url, context, nextLoad) {
    if (url.startsWith("file:") && url.endsWith(".ts")) {
      const source = readFileSync(new URL(url), "utf8");
      if (/^(import|export) (?!type |interface )/m.test(source)) {
        return { format: "module-typescript", source, shortCircuit: true };
      }
    }
    return nextLoad(url, context);
  },
});
