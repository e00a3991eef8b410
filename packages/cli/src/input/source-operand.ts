import type { Source } from '@ljprof/node';
import { usageError } from '../call/command';

export function sourceOf(operand: string): Source {
  if (operand !== '-') return operand;
  if (process.stdin.isTTY)
    throw usageError('- means standard input, which is a terminal; pipe a dump in, or name a file');
  return process.stdin;
}
