import type { Warning } from '@ljprof/base';
import { type DumpEvent, PatientDecoder } from '@ljprof/dump';
import { dumpChunksOf, Input, slices } from '@ljprof/read';
import { type InputOptions, openInput } from '../input/input';
import type { Source } from '../input/source';

export interface EventOptions extends InputOptions {
  /** Give symbol definitions as events too. Other events are resolved either way. */
  readonly symbols?: boolean;
  /** Called after the last event, for each place where the dump is cut or damaged. */
  readonly onWarning?: (warning: Warning) => void;
}

/** Few enough bytes that their events die young. */
const SLICE_SIZE = 8192;

/** The events of `readEvents`, many at a time. */
export async function* readEventBatches(
  source: Source,
  options: EventOptions,
): AsyncGenerator<DumpEvent[], void, undefined> {
  const input = new Input(await openInput(source, options), options);
  const decoder = new PatientDecoder({ name: input.name, symbols: options.symbols });
  try {
    for await (const chunk of await dumpChunksOf(await input.open(), input.name)) {
      for (const slice of slices(chunk, SLICE_SIZE)) yield decoder.push(slice);
    }
    yield decoder.end();
  } catch (error) {
    throw input.explain(error);
  } finally {
    await input.close();
  }
  for (const warning of input.settle(decoder.warnings)) options.onWarning?.(warning);
}

/** Each event of a dump, in order. It reads no faster than the events are taken. */
export async function* readEvents(
  source: Source,
  options: EventOptions = {},
): AsyncGenerator<DumpEvent, void, undefined> {
  for await (const batch of readEventBatches(source, options)) {
    for (const event of batch) {
      options.signal?.throwIfAborted();
      yield event;
    }
  }
}
