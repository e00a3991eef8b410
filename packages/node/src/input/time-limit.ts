import { type Context, createContext, Script } from 'node:vm';

let sandbox: { readonly context: Context; readonly script: Script } | undefined;

/**
 * Runs synchronous work, and throws if it takes too long. It is for fzstd, which checks no bound
 * within a block: a damaged block of a dozen bytes keeps it copying for minutes.
 */
export function withTimeLimit<T>(milliseconds: number, work: () => T): T {
  const { context, script } = (sandbox ??= {
    context: createContext(),
    script: new Script('work()'),
  });
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(milliseconds) });
  } finally {
    context.work = undefined;
  }
}
