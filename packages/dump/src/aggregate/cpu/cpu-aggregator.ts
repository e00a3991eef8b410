import { PairIndex, VM_STATES, type VmState } from '@ljprof/base';
import { addStates, NO_STACK, type Profile, RowBuilder } from '@ljprof/profile';
import type { Recording, RecordingEnd, SysprofSink } from '../../decode/sinks';
import { LuaFrameKind, type Sample, State } from '../../decode/sysprof/sample';
import type { SampleMemo } from '../../decode/sysprof/sample-memo';
import { type AggregateOptions, commonInfo } from '../aggregation';
import { UNKNOWN_FRAME } from '../frames/naming';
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

/** Counts the samples of one recording by stack and VM state. */
export class CpuAggregator implements SysprofSink {
  readonly memo: SampleMemo;
  private readonly joiner: StackJoiner;
  /** A tally is a stack, and a state with a staleness. */
  private readonly tallies = new PairIndex();
  private readonly stackOfTally: number[] = [];
  private readonly stateOfTally: number[] = [];
  private readonly stalenessOfTally: Staleness[] = [];
  private hasHostFrames = false;

  constructor(
    private readonly recording: Recording,
    private readonly options: AggregateOptions,
    private readonly deliver: (profile: Profile) => void,
  ) {
    const joiner = (this.joiner = new StackJoiner(recording.symtab, options));
    this.memo = recording.newMemo({
      identifyLua: (low, high, line) => joiner.lua.frameAt(low, high, line),
      exactAddresses: joiner.tellsAddressesApart,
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
    const tally = this.tallies.intern(stack, staleness * VM_STATES.length + sample.state);
    if (tally === this.stackOfTally.length) {
      this.stackOfTally.push(stack);
      this.stateOfTally.push(sample.state);
      this.stalenessOfTally.push(staleness);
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
    this.stackOfTally.forEach((joined, tally) => {
      const count = this.memo.tallies[tally];
      const state = VM_STATES[this.stateOfTally[tally]];
      const isSwitch =
        this.stalenessOfTally[tally] === Staleness.StaleUnlessModeL && this.hasHostFrames;
      const stack =
        isSwitch || joined === NO_STACK
          ? stacks.child(NO_STACK, table.intern(UNKNOWN_FRAME))
          : joined;
      rows.add(rows.row(stack, state), 'samples', count);
      byState[state] = (byState[state] ?? 0) + count;
      samples += count;
      if (isSwitch || this.stalenessOfTally[tally] === Staleness.Stale) staleLuaStacks += count;
    });

    const vmstate = addStates([byState]);
    const info = commonInfo(this.options.name, this.recording, end);
    const { nullHostFrames } = end;
    this.deliver({
      kind: 'cpu',
      frames: table.frames,
      stacks: stacks.finish(),
      ...rows.finish(),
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
