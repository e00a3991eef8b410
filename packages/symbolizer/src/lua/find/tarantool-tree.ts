// Where Tarantool's repository keeps the modules that are built into it. Their chunks are named
// after the module (src/lua/init.c) or after part of the path (src/box/lua/init.c).

const BUILT_IN = 'builtin/';

/** A file that only a checkout of Tarantool has. */
export const CHECKOUT_MARK = 'src/box/lua/schema.lua';

/** The modules whose file no rule gives. */
const ODD_MODULES: ReadonlyMap<string, string> = new Map([
  ['tarantool', 'src/lua/init'],
  ['http.client', 'src/lua/httpc'],
  ['fun', 'third_party/luafun/fun'],
  ['luadebug', 'third_party/lua/luadebug'],
]);

export const isBuiltIn = (file: string): boolean => file.startsWith(BUILT_IN);

function placeOf(module: string): string {
  if (module.startsWith('third_party/')) return module;
  if (module.startsWith('box/')) return `src/box/lua/${module.slice('box/'.length)}`;
  if (module.startsWith('config/') || module === 'connpool') return `src/box/lua/${module}`;
  if (module.startsWith('jit.')) return `third_party/luajit/src/${module.replace('.', '/')}`;
  if (/^(?:memprof|sysprof)\b|^utils\./.test(module)) {
    return `third_party/luajit/tools/${module.replace('.', '/')}`;
  }
  return `src/lua/${module.replace(/^internal\./, '').replaceAll('.', '_')}`;
}

/** The path in a checkout of a chunk such as `builtin/box/schema.lua`. */
export function pathInCheckout(file: string): string {
  const module = file.slice(BUILT_IN.length).replace(/\.lua$/, '');
  return `${ODD_MODULES.get(module) ?? placeOf(module)}.lua`;
}
