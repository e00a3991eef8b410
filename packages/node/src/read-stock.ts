import {
  type DumpConsumer,
  DumpDecoder,
  type DumpKind,
  LjprofError,
  type Warning,
} from '@ljprof/parser';
import type { Profile } from '@ljprof/profile';
import { type Account, Ledger } from '@ljprof/profile/stock/ledger';
import { StockNaming } from '@ljprof/profile/stock/stock-naming';
import { type InputOptions, withInput } from './input/input';
import type { Source } from './input/source';
import { readDump } from './read-dump';

export interface StockHeap {
  readonly accounts: readonly Account[];
  readonly aliases: ReadonlyMap<string, string>;
  readonly warnings: readonly Warning[];
}

function wrongKind(kind: DumpKind, source: string): LjprofError {
  return new LjprofError(
    'mixed-kinds',
    `this is a ${kind} dump; read it with luajit-parse-${kind}`,
    { source },
  );
}

/** A sysprof dump with the stock parser's names and whole host stacks. */
export function readStockStacks(source: Source, options: InputOptions): Promise<Profile> {
  return withInput(source, options, async (name, chunks) => {
    const profile = await readDump(
      chunks,
      { name, naming: new StockNaming(), wholeHostStacks: true },
      async (each) => each.profile,
    );
    if (profile.kind !== 'cpu') throw wrongKind('memprof', name);
    return profile;
  });
}

export function readStockHeap(source: Source, options: InputOptions): Promise<StockHeap> {
  return withInput(source, options, async (name, chunks) => {
    const naming = new StockNaming();
    const accounts = new Map<string, Account>();
    const warnings: Warning[] = [];
    const consumer: DumpConsumer = {
      sysprof() {
        throw wrongKind('sysprof', name);
      },
      memprof: (recording) => new Ledger(recording, naming, accounts),
      loss: (loss) => warnings.push({ ...loss, source: name }),
      chunkDefined: naming.chunkDefined,
    };
    const decoder = new DumpDecoder(consumer, name);
    for await (const chunk of chunks) decoder.push(chunk);
    decoder.end();
    return { accounts: [...accounts.values()], aliases: naming.aliases, warnings };
  });
}
