import { LjprofError, type Warning } from '@ljprof/base';
import { type DumpConsumer, DumpDecoder, type DumpKind } from '@ljprof/dump';
import { type InputOptions, openInput, type Source } from '@ljprof/node';
import type { Profile } from '@ljprof/profile';
import { type Chunks, dumpChunksOf, readDump, withInput } from '@ljprof/read';
import { type Account, Ledger } from './ledger';
import { StockNaming } from './naming';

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

async function withDump<Result extends { readonly warnings: readonly Warning[] }>(
  source: Source,
  options: InputOptions,
  read: (name: string, chunks: Chunks) => Promise<Result>,
): Promise<Result> {
  return withInput(await openInput(source, options), options, async (bytes, { name }) =>
    read(name, await dumpChunksOf(bytes, name)),
  );
}

/** A sysprof dump with the stock parser's names and whole host stacks. */
export function readStockStacks(source: Source, options: InputOptions): Promise<Profile> {
  return withDump(source, options, async (name, chunks) => {
    const profile = await readDump(
      chunks,
      { name, naming: new StockNaming(), wholeHostStacks: true, order: false },
      async (unnamed) => unnamed,
    );
    if (profile.kind !== 'cpu') throw wrongKind('memprof', name);
    return profile;
  });
}

export function readStockHeap(source: Source, options: InputOptions): Promise<StockHeap> {
  return withDump(source, options, async (name, chunks) => {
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
