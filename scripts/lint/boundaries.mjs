// ESLint rules that keep the packages' shape: see docs/architecture.md.
import { existsSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, dirname, resolve } from 'node:path';

const packageOf = (path) => /.*[\\/]packages[\\/](\w+)(?:[\\/]|$)/.exec(path)?.[1];

const kernelOf = (path) => /[\\/]packages[\\/]\w+[\\/]kernel[\\/](\w+)/.exec(path)?.[1];

function onImports(check) {
  const visit = (node) => typeof node.source?.value === 'string' && check(node, node.source.value);
  return {
    ImportDeclaration: visit,
    ImportExpression: visit,
    ExportAllDeclaration: visit,
    ExportNamedDeclaration: visit,
  };
}

const entriesOnly = {
  meta: { schema: [{ type: 'object' }] },
  create(context) {
    const [{ packages, node: mayUseNode }] = context.options;
    const faultOf = (name) => {
      if (kernelOf(context.filename) && name.startsWith('..')) {
        const path = resolve(dirname(context.filename), name);
        const isInside = kernelOf(path) === kernelOf(context.filename);
        if (!isInside && kernelOf(path) !== 'shared') return 'Kernels share only kernel/shared.';
      }
      if (name.startsWith('.')) {
        const isInside =
          packageOf(resolve(dirname(context.filename), name)) === packageOf(context.filename);
        return !isInside && "Import another package by its entry, and not by a file's path.";
      }
      if (/^@ljprof\/\w+\//.test(name)) return 'Import a package by its entry.';
      if (name.startsWith('@ljprof/'))
        return !packages.includes(name) && 'Packages depend one way.';
      return isBuiltin(name) && !mayUseNode && 'This package runs in a browser too.';
    };
    return onImports((node, name) => {
      const message = faultOf(name);
      if (message) context.report({ node, message });
    });
  },
};

function fileAt(importer, name) {
  const path = resolve(dirname(importer), name);
  return [`${path}.ts`, resolve(path, 'index.ts')].find(existsSync);
}

const importsByFile = new Map();

/** Its own package's files only, as no cycle can run through two. Types count too. */
function importsOf(file) {
  if (!importsByFile.has(file)) {
    const names = readFileSync(file, 'utf8').matchAll(/(?:from |import\(?\s*)'(\.[^']*)'/g);
    importsByFile.set(file, [...names].map(([, name]) => fileAt(file, name)).filter(Boolean));
  }
  return importsByFile.get(file);
}

function pathBetween(from, to, seen = new Set()) {
  if (from === to) return [to];
  if (seen.has(from)) return undefined;
  seen.add(from);
  for (const next of importsOf(from)) {
    const rest = pathBetween(next, to, seen);
    if (rest) return [from, ...rest];
  }
}

const noCycle = {
  create: (context) =>
    onImports((node, name) => {
      const file = name.startsWith('.') && fileAt(context.filename, name);
      const cycle = file && pathBetween(file, context.filename);
      if (!cycle) return;
      const message = `An import cycle: ${cycle.map((each) => basename(each)).join(' > ')}.`;
      context.report({ node, message });
    }),
};

export default { rules: { 'entries-only': entriesOnly, 'no-cycle': noCycle } };
