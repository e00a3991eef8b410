import { aggregate } from '../../../../../test/support/aggregate';
import {
  arbitraryChunkSizes,
  arbitraryDump,
  split,
} from '../../../../../test/support/arbitrary-dumps';
import { encode, SYSPROF } from '../../../../../test/support/encoder';
import { SymtabModel } from '../../../../../test/support/symtab-model';
import { stackLines } from '../../../../../test/support/text-profile';
import { MAX_STACK_DEPTH } from '../../decode/limits';
import { BUILTINS } from '../../symtab/builtins';
import fc from 'fast-check';

const STANDALONE = ['lj_BC_FUNCC'];
const TARANTOOL = ['lj_BC_FUNCC', 'coro_init'];

/** Joins samples written as `[state, host stack, Lua stack]`, outermost first. `a:1` is a Lua function. */
function join(process, ...samples) {
  const symbols = new Map();
  const addressOf = (name, type) => {
    const address = 0x400000 + 0x100 * symbols.size;
    if (!symbols.has(name)) symbols.set(name, { type, address, name, chunk: `@${name}`, line: 1 });
    return symbols.get(name).address;
  };
  const words = (text = '') => text.split(' ').filter(Boolean);
  const luaFrame = (name) => {
    if (name.endsWith(':1')) return { lua: addressOf(name.slice(0, -2), 'lua'), line: 1 };
    return BUILTINS.includes(name)
      ? { builtin: BUILTINS.indexOf(name) }
      : { c: addressOf(name, 'c') };
  };
  for (const name of process) addressOf(name, 'c');
  const events = samples.map(([state, host, lua]) => ({
    type: 'sample',
    state,
    host: words(host.replaceAll('>', 'lj_BC_FUNCC ')).map((name) => addressOf(name, 'c') + 9),
    lua: words(lua).map(luaFrame),
  }));
  const profile = aggregate([encode(SYSPROF, [...symbols.values()], events).bytes]);
  return {
    stacks: stackLines(profile).map((line) => line.replace(/ 1$/, '').replaceAll(';', ' ')),
    stale: profile.dumps[0].staleLuaStacks,
  };
}

test.each([
  [
    'a C function on both stacks shows once',
    'CFUNC',
    '_start >each >sum add',
    'a:1 each b:1 sum',
    '_start a:1 each b:1 sum add',
  ],
  [
    'so does a builtin',
    'CFUNC',
    '_start >lj_cf_string_rep memcpy',
    'a:1 string.rep',
    '_start a:1 string.rep memcpy',
  ],
  [
    'pcall is no entry',
    'LFUNC',
    '_start lj_BC_TGETS lj_tab_get',
    'a:1 pcall b:1',
    '_start a:1 pcall b:1 lj_tab_get',
  ],
  [
    'a builtin calls back',
    'LFUNC',
    '_start >lj_cf_table_sort auxsort lj_BC_ISLT',
    'a:1 table.sort b:1',
    '_start a:1 table.sort auxsort b:1',
  ],
  [
    'an FFI callback',
    'LFUNC',
    '_start >lj_cf_ffi_meta___call lj_vm_ffi_call qsort lj_BC_SUBVV',
    'a:1 ffi.meta.__call b:1',
    '_start a:1 ffi.meta.__call lj_vm_ffi_call qsort b:1',
  ],
  [
    'a metatype does not',
    'CFUNC',
    '_start >lj_cf_ffi_meta___index f',
    'a:1 ffi.meta.__index b:1 ffi.meta.__index',
    '_start a:1 ffi.meta.__index b:1 ffi.meta.__index f',
  ],
  [
    'the innermost entry is cut off',
    'LFUNC',
    '_start >each lua_pcall',
    'a:1 each b:1',
    '_start a:1 each lua_pcall b:1',
  ],
  [
    'recursion through C, cut off',
    'CFUNC',
    '_start >each x >each y',
    'a:1 each b:1 each c:1 each',
    '_start a:1 each x b:1 each y c:1 each',
  ],
  [
    'a C function made a tail call',
    'CFUNC',
    '_start >helper f',
    'a:1 wrapper',
    '_start a:1 wrapper helper f',
  ],
  [
    'a coroutine omits its resumer',
    'LFUNC',
    '_start >each lj_ff_coroutine_resume lj_BC_CAT f',
    'b:1',
    '_start each b:1 f',
  ],
  [
    'a finalizer leaves no mark',
    'CFUNC',
    '_start >each step gc_call_finalizer >close',
    'a:1 each',
    '_start a:1 each step gc_call_finalizer close',
  ],
  [
    'a finalizer interrupts Lua',
    'CFUNC',
    '_start lj_BC_CAT step gc_call_finalizer >close',
    'a:1 b:1 close',
    '_start a:1 b:1 step gc_call_finalizer close',
  ],
  [
    'a builtin made a tail call',
    'CFUNC',
    '_start >lj_cf_load parse',
    'a:1 loadstring',
    '_start a:1 loadstring lj_cf_load parse',
  ],
  ['the root is past the cap', 'CFUNC', 'deep >sum', 'a:1 each b:1 sum', 'a:1 each deep b:1 sum'],
  [
    'a handler runs on top of error',
    'LFUNC',
    '_start >lua_error lj_err_run lj_BC_ADDVN',
    'a:1 xpcall b:1 error h:1',
    '_start a:1 xpcall b:1 error lua_error lj_err_run h:1',
  ],
  [
    'a traceback interrupts Lua',
    'CFUNC',
    '_start lj_vmeta_tgets lj_err_run >lj_cf_debug_traceback f',
    'a:1 xpcall b:1 debug.traceback',
    '_start a:1 xpcall b:1 lj_err_run debug.traceback f',
  ],
  [
    'four entries are cut off',
    'LFUNC',
    '_start >main docall',
    'main a:1 each b:1 each c:1 each d:1',
    '_start main docall a:1 each b:1 each c:1 each d:1',
  ],
  ['a VM state is the leaf', 'GC', '_start lj_BC_TNEW lj_gc_step', '', '_start lj_gc_step [gc]'],
  ['mode L', 'CFUNC', '', 'a:1 commit', 'a:1 commit'],
  ['no frames at all', 'LFUNC', '', '', '[unknown]'],
])('%s', (_, state, host, lua, stack) => {
  for (const process of [STANDALONE, TARANTOOL]) {
    expect(join(process, [state, host, lua])).toEqual({ stacks: [stack], stale: 0 });
  }
});

test.each([
  ['the event loop runs', '_start ev_run', 'a:1 commit', '_start ev_run'],
  [
    'another fiber runs C',
    'coro_init lua_cpcall >handler read',
    'a:1 commit',
    'coro_init lua_cpcall handler read',
  ],
  [
    "a helper runs on the main fiber's stack",
    'coro_init >execute lua_pcall >helper',
    'a:1 join helper',
    'coro_init execute lua_pcall helper',
  ],
])('a Lua stack is stale when %s', (_, host, lua, stack) => {
  expect(join(TARANTOOL, ['CFUNC', host, lua])).toEqual({ stacks: [stack], stale: 1 });
});

test('a sample without host frames, among others that have them, fell between fibers', () => {
  expect(join(TARANTOOL, ['CFUNC', '', 'a:1 commit'], ['GC', '_start'])).toEqual({
    stacks: ['[unknown]', '_start [gc]'],
    stale: 1,
  });
});

test('without fibers no Lua stack is stale', () => {
  expect(join(STANDALONE, ['CFUNC', '_start main', 'a:1 sum'])).toEqual({
    stacks: ['_start main a:1 sum'],
    stale: 0,
  });
});

test('in a stripped binary the C functions on both stacks keep the order', () => {
  expect(
    join(['coro_init'], ['CFUNC', '_start nearest each nearest sum f', 'a:1 each b:1 sum']),
  ).toEqual({
    stacks: ['_start a:1 each b:1 sum f'],
    stale: 0,
  });
});

test('each sample counts by what its addresses meant then, wherever the chunks are split', () => {
  const LEAVES = { INTERP: '[interp]', GC: '[gc]', ASM: '[jit asm]' };
  fc.assert(
    fc.property(
      arbitraryDump('sysprof', 80),
      arbitraryChunkSizes,
      ({ format, symbols, events }, sizes) => {
        // A function on both stacks would show once, which is tested above.
        const plain = events.map((event) =>
          event.host?.length && event.lua
            ? { ...event, lua: event.lua.filter((frame) => !('c' in frame)) }
            : event,
        );
        const model = new SymtabModel();
        const counts = new Map();
        for (const event of [...symbols, ...plain]) {
          if (model.define(event)) continue;
          const { state, host = [], lua = [], trace } = event;
          const places = [...host.map((c) => ({ c })), ...lua, ...(trace ? [{ trace }] : [])];
          const stack =
            [
              trace ? '[callers unknown]' : [],
              ...places.map((place) => model.frameName(place)),
              LEAVES[state] ?? [],
            ]
              .flat()
              .join(';') || '[unknown]';
          counts.set(stack, (counts.get(stack) ?? 0) + 1);
        }
        const expected = [...counts].map(([stack, count]) => `${stack} ${count}`).sort();
        const { bytes } = encode(format, symbols, plain);
        expect(stackLines(aggregate([bytes]))).toEqual(expected);
        expect(stackLines(aggregate(split(bytes, sizes)))).toEqual(expected);
      },
    ),
    { seed: 6, numRuns: 200 },
  );
});

test('more distinct samples than can be remembered all count, in one frame for each function', () => {
  const events = Array.from({ length: 150_000 }, (_, index) => ({
    type: 'sample',
    state: 'GC',
    host: [0x400001 + (index >> 1)],
  }));
  const profile = aggregate([
    encode(SYSPROF, [{ type: 'c', address: 0x400000, name: 'f' }], events).bytes,
  ]);
  expect(stackLines(profile)).toEqual(['f;[gc] 150000']);
  expect(profile.stacks.parent).toHaveLength(2);
});

test('samples keep their order and stacks, however often the memo starts again', () => {
  const symbols = [{ type: 'lua', address: 0x5000, chunk: '@a.lua', line: 1 }];
  const lines = Array.from({ length: 160_000 }, (_, index) => (index % 3 ? index : index % 300));
  const events = lines.map((line) => ({
    type: 'sample',
    state: 'LFUNC',
    lua: [{ lua: 0x5000, line }],
  }));
  const { frames, stacks, rows, order } = aggregate([encode(SYSPROF, symbols, events).bytes]);
  const found = Array.from(order.row, (row) => frames[stacks.frame[rows.stack[row]]].line);
  expect(found.join()).toBe(lines.join());
});

test('a sample with two stacks of the greatest depth keeps every frame', () => {
  const symbols = [
    { type: 'lua', address: 0x5000, chunk: '@a.lua', line: 1 },
    { type: 'c', address: 0x400000, name: 'f' },
  ];
  const deep = {
    type: 'sample',
    state: 'LFUNC',
    lua: Array(MAX_STACK_DEPTH).fill({ lua: 0x5000, line: 1 }),
    host: Array(MAX_STACK_DEPTH).fill(0x400009),
  };
  const { stacks, values } = aggregate([encode(SYSPROF, symbols, [deep, deep]).bytes]);
  expect(stacks.parent.length).toBe(2 * MAX_STACK_DEPTH);
  expect([...values.samples]).toEqual([2]);
});

test('a trace takes the name that its number and its function have at each sample', () => {
  const lua = (chunk) => ({ type: 'lua', address: 0x5000, chunk, line: 1 });
  const trace = (line) => ({ type: 'trace', number: 7, address: 0x5000, line });
  const sample = { type: 'sample', state: 'TRACE', trace: 7, lua: [{ lua: 0x5000, line: 1 }] };
  const events = [sample, sample, trace(3), sample, lua('@b.lua'), sample, sample, sample];
  const { bytes } = encode(SYSPROF, [lua('@old.lua'), lua('@a.lua'), trace(2)], events);
  expect(stackLines(aggregate([bytes]))).toEqual([
    '[callers unknown];a.lua:1;[trace] a.lua:2 2',
    '[callers unknown];a.lua:1;[trace] a.lua:3 1',
    '[callers unknown];b.lua:1;[trace] b.lua:3 3',
  ]);
});

describe('what is known of each sample', () => {
  const symbols = ['_start', 'lj_BC_FUNCC', 'ev_run'].map((name, index) => ({
    type: 'c',
    name,
    address: 0x400000 + 0x100 * index,
  }));
  const [inVm, inEventLoop] = [0x400109, 0x400209].map((address) => [0x400009, address]);
  const lua = [{ lua: 0x9000, line: 1 }];
  const samples = [
    [{ state: 'LFUNC', lua, host: inVm }, 'recorded'],
    [{ state: 'TRACE', lua, trace: 1 }, 'unknown'],
    [{ state: 'GC', host: inVm }, 'unknown'],
    [{ state: 'ASM', host: inVm }, 'unknown'],
    [{ state: 'INTERP', host: inVm }, 'unknown'],
    [{ state: 'INTERP', host: inEventLoop }, 'recorded'],
  ];
  const sequence = Array.from({ length: 50_000 }, (_, at) => samples[((at * at) % 11) % 6]);
  const { bytes } = encode(
    SYSPROF,
    symbols,
    [...samples, ...sequence].map(([sample]) => ({ type: 'sample', ...sample })),
  );

  test('the order has its state and whether its callers were recorded', () => {
    const { order, rows } = aggregate(split(bytes, [70_001]));
    expect(order).toMatchObject({ axis: 'samples', length: 50_006, resolution: 0 });
    expect(Array.from(order.row, (row) => `${rows.state[row]} ${rows.callers[row]}`)).toEqual(
      [...samples, ...sequence].map(([{ state }, callers]) => `${state} ${callers}`),
    );
  });

  test('the order can be left out', () => {
    expect(aggregate([bytes], { order: false }).order).toBeUndefined();
  });
});
