import { MODULES, USAGE } from './modules.generated';

/** A Lua expression that holds all the modules, and gives what the one named `entry` returns. */
function expressionOf(entry: string): string {
  const fields = Object.entries(MODULES).map(
    ([name, text]) => `['${name}'] = [====[\n${text}]====],\n`,
  );
  return `(function(modules) return assert(loadstring(modules.loader, '=ljprof/loader'))(modules, '${entry}') end)({\n${fields.join('')}})`;
}

export type LuaValue = string | number | boolean | undefined | readonly string[];

/** Every byte of a string is written as a number, so no text can end it. */
export function luaLiteral(value: LuaValue): string {
  if (typeof value === 'object') return `{${value.map(luaLiteral).join(', ')}}`;
  if (typeof value !== 'string') return String(value ?? 'nil');
  return `'${Array.from(new TextEncoder().encode(value), (byte) => `\\${byte}`).join('')}'`;
}

export function luaTable(fields: Readonly<Record<string, LuaValue>>): string {
  const pairs = Object.entries(fields).map(([name, value]) => `${name} = ${luaLiteral(value)}`);
  return `{${pairs.join(', ')}}`;
}

/** What `ljprof agent` prints. */
export const AGENT_SOURCE = `${USAGE}\nreturn ${expressionOf('init')}\n`;

const CPU_FOLDERS = ['in_process', 'outside', 'sampler'];
const FOLDERS = {
  cpu: CPU_FOLDERS,
  native: CPU_FOLDERS,
  memory: ['in_process', 'memprof'],
  heap: ['heap'],
};

export type AgentMode = keyof typeof FOLDERS;

export type Module = [name: string, text: string];

/** The modules that a server needs for one mode. */
export function modulesFor(mode: AgentMode): Module[] {
  const isInFolder = (name: string): boolean => FOLDERS[mode].includes(name.split('.')[0]);
  // Each byte that a server receives makes several of garbage, so a shared module goes only where it is required.
  const needed = new Set(['loader', 'session', ...Object.keys(MODULES).filter(isInFolder)]);
  for (const name of needed)
    for (const [, required] of MODULES[name].matchAll(/require\('ljprof\.(\w+)'/g))
      needed.add(required);
  return Object.entries(MODULES).filter(([name]) => needed.has(name));
}

/**
 * Code and its argument that a server runs before it gets the modules for a snapshot, so that they do not drive its
 * collector. Compiling even this much can take hundreds of steps, so those are made as short as they can be.
 */
export const BEFORE_SNAPSHOT = {
  code: `local gc = collectgarbage local pace = gc('setstepmul', 1) local load = loadstring((...)) gc('setstepmul', pace) require('jit').off(load, true) load().of(coroutine.running()).postpone(2 ^ 19, true) return '', ''`,
  argument: MODULES.gc_state,
};

/** The program of a process that samples another. `sampler/main.lua` describes the options. */
export function samplerScript(options: Readonly<Record<string, LuaValue>>): string {
  return `${expressionOf('sampler.main')}(${luaTable(options)})\n`;
}
