import { VM_STATES, type VmState } from '@ljprof/base';
import {
  addStates,
  NO_STACK,
  OrderRecorder,
  type Profile,
  RowBuilder,
  UNKNOWN_FRAME,
} from '@ljprof/profile';
import type { Recording, RecordingEnd, SysprofSink } from '../../decode/sinks';
import type { SampleMemo } from '../../decode/sysprof/sample-memo';
import { type AggregateOptions, commonInfo } from '../aggregation';
import { Label } from './kernel.generated';
import { StackJoiner } from './stack-joiner';

/** Counts the samples of one recording by stack and VM state. */
export class CpuAggregator implements SysprofSink {
  readonly memo: SampleMemo;
  private readonly joiner: StackJoiner;
  private readonly order?: OrderRecorder;

  constructor(
    private readonly recording: Recording,
    private readonly options: AggregateOptions,
    private readonly deliver: (profile: Profile) => void,
  ) {
    const joiner = (this.joiner = new StackJoiner(recording.symtab, options));
    if (options.order !== false) this.order = new OrderRecorder();
    this.memo = recording.newMemo({
      identifyLua: (low, high, line) => joiner.lua.frameAt(low, high, line),
      identifyTrace: (number) => joiner.lua.traceFrame(number),
      exactAddresses: joiner.tellsAddressesApart,
      count: (numbers, newSamples) => {
        const tallies = joiner.count(numbers, newSamples);
        this.order?.addSamples(tallies);
      },
    });
  }

  luaChanged(slot: number): void {
    this.joiner.lua.forget(slot);
    this.memo.forgetLua(slot);
  }

  nativeChanged(slot: number): void {
    this.joiner.forgetNative(slot);
    // A new symbol takes addresses from its neighbour, so any sample may have changed.
    this.memo.forgetAll();
  }

  traceChanged(): void {
    this.memo.forgetTraces();
  }

  end(end: RecordingEnd): void {
    const { joiner, memo } = this;
    memo.flush();
    const tallies = joiner.tallies();
    const switchLabel = memo.hasHostFrames ? Label.StaleUnlessModeL : 0;
    const rows = new RowBuilder(['samples']);
    const labelSets: number[] = [];
    const byState: Partial<Record<VmState, number>> = {};
    let samples = 0;
    let staleLuaStacks = 0;
    const rowOfTally = tallies.stack.map((joined, tally) => {
      const labels = tallies.labels[tally];
      const count = tallies.samples[tally];
      const state = VM_STATES[labels & Label.StateBits];
      const isUnknown = labels & switchLabel || joined === NO_STACK;
      const stack = isUnknown ? joiner.rootOf(joiner.table.intern(UNKNOWN_FRAME)) : joined;
      const callers = labels & Label.LacksCallers ? 'unknown' : 'recorded';
      const row = rows.rowInSet(stack, (labelSets[labels] ??= rows.setOf({ state, callers })));
      rows.add(row, 'samples', count);
      byState[state] = (byState[state] ?? 0) + count;
      samples += count;
      if (labels & (switchLabel | Label.Stale)) staleLuaStacks += count;
      return row;
    });

    const vmstate = addStates([byState]);
    const info = commonInfo(this.options.name, this.recording, end);
    const { nullHostFrames } = end;
    this.deliver({
      kind: 'cpu',
      frames: joiner.table.frames,
      stacks: joiner.stacks(),
      ...rows.finish(),
      ...(this.order && { order: this.order.finish((tally) => rowOfTally[tally]) }),
      dumps: [{ kind: 'sysprof', ...info, samples, vmstate, staleLuaStacks, nullHostFrames }],
      warnings: [],
    });
  }
}
