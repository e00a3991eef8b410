import { kernelMaker, LjprofError, NOT_FOUND, VM_STATES } from '@ljprof/base';
import { CALLERS_UNKNOWN_FRAME, FrameTable, type StackTable } from '@ljprof/profile';
import { State } from '../../decode/sysprof/sample';
import { builtinName } from '../../symtab/builtins';
import type { Symtab } from '../../symtab/symtab';
import type { AggregateOptions } from '../aggregation';
import { LuaResolver } from '../frames/lua-resolver';
import { STANDARD_NAMING, STATE_LEAVES } from '../frames/naming';
import { NativeResolver } from '../frames/native-resolver';
import { roleOfName, traitsOfBuiltin } from './host-roles';
import { KERNEL, type KernelExports, type KernelHost, Output } from './kernel.generated';

const newKernel = kernelMaker<KernelExports, KernelHost>(KERNEL);

/** The samples that have one stack and the same `Label`s, in columns. */
export interface StackTallies {
  /** `NO_STACK` for samples with no frames. */
  readonly stack: Int32Array;
  readonly labels: Int32Array;
  readonly samples: Float64Array;
}

function outOfMemory(): never {
  throw new LjprofError(
    'over-limit',
    'the distinct stacks need more memory than there is, or over 4 GiB; read a shorter recording',
  );
}

/** Makes one stack of each sample's Lua and host frames. kernel/join does the work, and this names the frames. */
export class StackJoiner {
  readonly table = new FrameTable();
  readonly lua: LuaResolver;
  /** Whether two addresses of one symbol, or of none, can be two frames. */
  readonly tellsAddressesApart: boolean;

  private readonly natives: NativeResolver;
  private readonly kernel: KernelExports;

  constructor(
    private readonly symtab: Symtab,
    options: AggregateOptions,
  ) {
    const { naming = STANDARD_NAMING, exactAddresses = false, wholeHostStacks = false } = options;
    const { natives } = symtab;
    this.lua = new LuaResolver(symtab, this.table, naming);
    this.natives = new NativeResolver(symtab, this.table, naming, exactAddresses);
    this.tellsAddressesApart = exactAddresses || naming.native(undefined, 0n).address !== undefined;
    this.kernel = newKernel({
      outOfMemory,
      traitsOfBuiltin,
      roleOfSymbol: (slot) => roleOfName(natives.nameOf(slot)),
      findFunction(low, high) {
        const slot = natives.findFunction(low, high);
        return 2 * slot + Number(slot !== NOT_FOUND && natives.startsAt(slot, low, high));
      },
      frameOfSymbol: (slot) => this.natives.frameOfSymbol(slot),
      frameOfHostAddress: (low, high, depth) => this.hostFrame(low, high, depth),
      frameOfFunction: (slot, low, high) => this.natives.frameAt(slot, low, high, false),
      frameOfBuiltin: (id) => this.table.intern({ kind: 'builtin', name: builtinName(id >>> 0) }),
      frameOfState: (state) => (wholeHostStacks ? NOT_FOUND : this.stateFrame(state)),
    });
    this.kernel.start(
      Number(natives.has('lj_BC_FUNCC')),
      Number(natives.has('coro_init') || natives.has('fiber_yield')),
      Number(this.tellsAddressesApart),
      Number(wholeHostStacks),
    );
    this.kernel.forgetSymbol(natives.size);
  }

  forgetNative(slot: number): void {
    this.natives.forget(slot);
    this.kernel.forgetSymbol(slot);
  }

  /** Counts a batch of a `SampleMemo`, and returns the tally of each sample. That is good until the next call. */
  count(numbers: Int32Array, newSamples: Uint8Array): Int32Array {
    const { kernel } = this;
    const start = kernel.roomForBatch(newSamples.length + numbers.byteLength) >>> 0;
    // A view is empty once the kernel's memory has grown.
    const viewOfNumbers = (): Int32Array =>
      new Int32Array(kernel.memory.buffer, start + newSamples.length, numbers.length);
    new Uint8Array(kernel.memory.buffer, start).set(newSamples);
    viewOfNumbers().set(numbers);
    kernel.countBatch(newSamples.length, numbers.length);
    return viewOfNumbers();
  }

  /** The stack that is only this frame. */
  rootOf(frame: number): number {
    return this.kernel.rootOf(frame);
  }

  stacks(): StackTable {
    return {
      parent: this.copyOf(Int32Array, Output.ParentOfStack),
      frame: this.copyOf(Int32Array, Output.FrameOfStack),
    };
  }

  tallies(): StackTallies {
    return {
      stack: this.copyOf(Int32Array, Output.StackOfTally),
      labels: this.copyOf(Int32Array, Output.LabelsOfTally),
      samples: this.copyOf(Float64Array, Output.SamplesOfTally),
    };
  }

  private copyOf<Column extends Int32Array | Float64Array>(
    Type: new (buffer: ArrayBuffer, start: number, length: number) => Column,
    output: Output,
  ): Column {
    const { memory, addressOf, lengthOf } = this.kernel;
    return new Type(memory.buffer, addressOf(output) >>> 0, lengthOf(output)).slice() as Column;
  }

  private hostFrame(low: number, high: number, depth: number): number {
    const { natives } = this.symtab;
    const slot = natives.findHostFrame(low, high, depth);
    const isFunctionStart = depth === 0 && slot !== NOT_FOUND && natives.startsAt(slot, low, high);
    return this.natives.frameAt(slot, low, high, !isFunctionStart);
  }

  private stateFrame(state: number): number {
    if (state === State.Trace) return this.table.add(CALLERS_UNKNOWN_FRAME);
    const name = STATE_LEAVES[VM_STATES[state]];
    return name ? this.table.add({ kind: 'vm', name }) : NOT_FOUND;
  }
}
