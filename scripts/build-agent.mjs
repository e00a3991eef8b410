// Joins the agent's Lua modules into one table of their texts. Each is compiled as a chunk of its
// own, so an error names the module and its true line.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const SOURCE = fileURLToPath(new URL('../packages/agent/src', import.meta.url));
const textOf = (file) => readFileSync(`${SOURCE}/lua/${file}`, 'utf8');

/** Comments and indentation would be a third of what is sent to a server. The lines keep their numbers. */
function entryOf(file) {
  const text = textOf(file).replace(/^ *(--.*)?/gm, '');
  if (text.includes(']====]')) throw new Error(`${file} cannot be quoted`);
  return [file.replace(/\.lua$/, '').replaceAll('/', '.'), text];
}

const files = readdirSync(`${SOURCE}/lua`, { recursive: true }).filter((file) =>
  file.endsWith('.lua'),
);
const modules = Object.fromEntries(files.sort().map(entryOf));
const [usage] = /^(--.*\n)+/.exec(textOf('init.lua'));
writeFileSync(
  `${SOURCE}/modules.generated.ts`,
  `// Built by scripts/build-agent.mjs.\nexport const USAGE = ${JSON.stringify(usage)};\nexport const MODULES: Readonly<Record<string, string>> = ${JSON.stringify(modules)};\n`,
);
