import type { Warning } from '@ljprof/base';
import type { Peeked } from '../bytes/peek';
import type { InputContext } from './context';
import { Input, type StoredInput } from './input';

/** Gives an input's uncompressed bytes to `read`, and adds what the input itself has to say to the outcome. */
export async function withInput<Result extends { readonly warnings: readonly Warning[] }>(
  stored: StoredInput,
  context: InputContext,
  read: (bytes: Peeked, input: Input) => Promise<Result>,
): Promise<Result> {
  const input = new Input(stored, context);
  try {
    const result = await read(await input.open(), input);
    return { ...result, warnings: input.settle(result.warnings) };
  } catch (error) {
    throw input.explain(error);
  } finally {
    await input.close();
  }
}
