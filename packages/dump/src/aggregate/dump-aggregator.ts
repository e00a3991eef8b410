import type { Warning } from '@ljprof/base';
import type { Profile } from '@ljprof/profile';
import type {
  DumpConsumer,
  DumpKind,
  Loss,
  MemprofSink,
  Recording,
  SysprofSink,
} from '../decode/sinks';
import type { NativeSymbol } from '../symtab/native-symbols';
import type { AggregateOptions } from './aggregation';
import { CpuAggregator } from './cpu/cpu-aggregator';
import { HeapAggregator } from './heap/heap-aggregator';

/** One recording's profile, with the symbols that its native frames were named by. */
export interface RecordedProfile {
  readonly profile: Profile;
  /** In address order. They are kept only with exact addresses, which they help to place. */
  readonly symbols: () => Iterable<NativeSymbol>;
}

const noSymbols = (): NativeSymbol[] => [];

/** Gives each recording of a dump to the aggregator of its kind. */
export class DumpAggregator implements DumpConsumer {
  readonly warnings: Warning[] = [];
  readonly chunkDefined: DumpConsumer['chunkDefined'];
  private finished: RecordedProfile[] = [];
  private kind?: DumpKind;

  constructor(private readonly options: AggregateOptions) {
    this.chunkDefined = options.naming?.chunkDefined;
  }

  sysprof(recording: Recording): SysprofSink {
    return new CpuAggregator(recording, this.options, this.deliveryOf(recording));
  }

  memprof(recording: Recording): MemprofSink {
    return new HeapAggregator(recording, this.options, this.deliveryOf(recording));
  }

  loss(loss: Loss): void {
    this.warnings.push({ ...loss, source: this.options.name });
  }

  /** The recordings that have ended since the last call. */
  takeFinished(): RecordedProfile[] {
    const { finished } = this;
    this.finished = [];
    return finished;
  }

  private deliveryOf({ kind, symtab, offset }: Recording): (profile: Profile) => void {
    this.kind ??= kind;
    const { natives } = symtab;
    const symbols = this.options.exactAddresses ? natives.inAddressOrder.bind(natives) : noSymbols;
    if (kind === this.kind) return (profile) => this.finished.push({ profile, symbols });
    const message = `a ${kind} dump is joined to a ${this.kind} dump at byte ${offset}, and is left out; read it alone`;
    return () => this.loss({ code: 'damaged', message, offset });
  }
}
