import { PairIndex, VM_STATES, type VmState } from '@ljprof/base';
import {
  addStates,
  NO_STACK,
  OrderRecorder,
  type Profile,
  RowBuilder,
  UNKNOWN_FRAME,
} from '@ljprof/profile';
import type { Recording, RecordingEnd, SysprofSink } from '../../decode/sinks';
import { LuaFrameKind, type Sample, State } from '../../decode/sysprof/sample';
import type { SampleMemo } from '../../decode/sysprof/sample-memo';
import { type AggregateOptions, commonInfo } from '../aggregation';
import { StackJoiner } from './stack-joiner';

const enum Staleness {
  Fresh,
  Stale,
  /**
   * A Lua stack that ends in C, with no host frames. In mode L that is ordinary, but among host
   * stacks it means that the sample fell in a switch between fibers. Only the end tells the mode.
   */
  StaleUnlessModeL,
}

/** Samples that count alike. */
interface Tally {
  readonly stack: number;
  readonly state: VmState;
  readonly staleness: Staleness;
  readonly lacksCallers: boolean;
}

/** Counts the samples of one recording by stack and VM state. */
export class CpuAggregator implements SysprofSink {
  readonly memo: SampleMemo;
  private readonly joiner: StackJoiner;
  private readonly tallyIndex = new PairIndex();
  private readonly tallies: Tally[] = [];
  private readonly order?: OrderRecorder;
  private hasHostFrames = false;

  constructor(
    private readonly recording: Recording,
    private readonly options: AggregateOptions,
    private readonly deliver: (profile: Profile) => void,
  ) {
    const joiner = (this.joiner = new StackJoiner(recording.symtab, options));
    if (options.order !== false) this.order = new OrderRecorder();
    this.memo = recording.newMemo({
      identifyLua: (low, high, line) => joiner.lua.frameAt(low, high, line),
      exactAddresses: joiner.tellsAddressesApart,
      order: this.order,
    });
  }

  luaChanged(slot: number): void {
    this.joiner.forgetLua(slot);
    this.memo.forgetLua(slot);
  }

  nativeChanged(slot: number): void {
    this.joiner.forgetNative(slot);
    // A new symbol takes addresses from its neighbour, so any sample may have changed.
    this.memo.forgetAll();
  }

  sample(sample: Sample): number {
    const stack = this.joiner.join(sample);
    const staleness = this.stalenessOf(sample);
    const lacksCallers = this.joiner.lacksCallers(sample);
    const labels = (2 * staleness + Number(lacksCallers)) * VM_STATES.length + sample.state;
    const tally = this.tallyIndex.intern(stack, labels);
    if (tally === this.tallies.length) {
      this.tallies.push({ stack, state: VM_STATES[sample.state], staleness, lacksCallers });
    }
    if (sample.host.depth > 0) this.hasHostFrames = true;
    this.memo.count(tally);
    return tally;
  }

  end(end: RecordingEnd): void {
    const { stacks, table } = this.joiner;
    const rows = new RowBuilder(['samples']);
    const byState: Partial<Record<VmState, number>> = {};
    let samples = 0;
    let staleLuaStacks = 0;
    const rowOfTally = this.tallies.map(
      ({ stack: joined, state, staleness, lacksCallers }, tally) => {
        const count = this.memo.tallies[tally];
        const isSwitch = staleness === Staleness.StaleUnlessModeL && this.hasHostFrames;
        const stack =
          isSwitch || joined === NO_STACK
            ? stacks.child(NO_STACK, table.intern(UNKNOWN_FRAME))
            : joined;
        const row = rows.row(stack, { state, callers: lacksCallers ? 'unknown' : 'recorded' });
        rows.add(row, 'samples', count);
        byState[state] = (byState[state] ?? 0) + count;
        samples += count;
        if (isSwitch || staleness === Staleness.Stale) staleLuaStacks += count;
        return row;
      },
    );

    const vmstate = addStates([byState]);
    const info = commonInfo(this.options.name, this.recording, end);
    const { nullHostFrames } = end;
    this.deliver({
      kind: 'cpu',
      frames: table.frames,
      stacks: stacks.finish(),
      ...rows.finish(),
      ...(this.order && { order: this.order.finish((tally) => rowOfTally[tally]) }),
      dumps: [{ kind: 'sysprof', ...info, samples, vmstate, staleLuaStacks, nullHostFrames }],
      warnings: [],
    });
  }

  private stalenessOf({ state, lua, host }: Sample): Staleness {
    const { placement } = this.joiner;
    if (state === State.Trace || lua.depth === 0) return Staleness.Fresh;
    if (placement.firstLive > 0) return Staleness.Stale;
    const mayBeSwitch =
      placement.canFindStale && host.depth === 0 && lua.kind[0] === LuaFrameKind.C;
    return mayBeSwitch ? Staleness.StaleUnlessModeL : Staleness.Fresh;
  }
}
