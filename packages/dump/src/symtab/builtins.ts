/** In the order of their ids, which holds for every release since 2.10.0 without Lua 5.2 compatibility. */
const LIBRARIES: readonly (readonly [prefix: string, functions: string])[] = [
  [
    '',
    `Lua C assert type next pairs ipairs_aux ipairs getmetatable setmetatable
    getfenv setfenv rawget rawset rawequal unpack select tonumber tostring error
    pcall xpcall loadfile load loadstring dofile gcinfo collectgarbage newproxy
    print`,
  ],
  ['coroutine.', 'status running isyieldable create yield resume wrap_aux wrap'],
  [
    'math.',
    `abs floor ceil sqrt log10 exp sin cos tan asin acos atan sinh cosh tanh frexp
    modf log atan2 pow fmod ldexp min max random randomseed`,
  ],
  ['bit.', 'tobit bnot bswap lshift rshift arshift rol ror band bor bxor tohex'],
  [
    'string.',
    `byte char sub rep reverse lower upper dump find match gmatch_aux gmatch gsub
    format`,
  ],
  ['table.', 'maxn insert concat sort new clear'],
  ['io.method.', 'close read write flush seek setvbuf lines __gc __tostring'],
  ['io.', 'open popen tmpfile close read write flush input output lines type'],
  ['os.', 'execute remove rename tmpname getenv exit clock date time difftime setlocale'],
  [
    'debug.',
    `getregistry getmetatable setmetatable getfenv setfenv getinfo getlocal setlocal
    getupvalue setupvalue upvalueid upvaluejoin sethook gethook debug traceback`,
  ],
  ['jit.', 'on off flush status attach'],
  [
    'jit.util.',
    `funcinfo funcbc funck funcuvname traceinfo traceir tracek tracesnap tracemc
    traceexitstub ircalladdr`,
  ],
  ['jit.opt.', 'start'],
  ['jit.profile.', 'start stop dumpstack'],
  [
    'ffi.meta.',
    `__index __newindex __eq __len __lt __le __concat __call __add __sub __mul __div
    __mod __pow __unm __tostring __pairs __ipairs`,
  ],
  ['ffi.clib.', '__index __newindex __gc'],
  ['ffi.callback.', 'free set'],
  [
    'ffi.',
    `cdef new cast typeof typeinfo istype sizeof alignof offsetof errno string copy
    fill abi metatype gc load`,
  ],
  ['misc.', 'getmetrics'],
  ['misc.sysprof.', 'start stop report'],
  ['misc.memprof.', 'start stop'],
];

export const BUILTINS: readonly string[] = LIBRARIES.flatMap(([prefix, functions]) =>
  functions.split(/\s+/).map((name) => prefix + name),
);

export function builtinName(id: number): string {
  return BUILTINS[id] ?? `[builtin] #${id}`;
}

/** The first line of a builtin that is written in Lua. */
export const NO_LINE = 2 ** 32 - 1;

/** The chunk of each is called by the last part of its name. */
export const LUA_BUILTINS: readonly string[] = [
  'math.deg',
  'math.rad',
  'string.len',
  'table.foreachi',
  'table.foreach',
  'table.getn',
  'table.remove',
  'table.move',
];

export function luaBuiltinName(chunk: string): string | undefined {
  return LUA_BUILTINS.find((name) => name.endsWith(`.${chunk}`));
}
