import { ensurePrintable, type Warning } from '@ljprof/base';
import { standardError, styleOf } from './terminal';

/** Writes a line to standard error. Nothing in it can steer the terminal. */
function say(label: string, message: string): void {
  standardError().write(`ljprof: ${label}${ensurePrintable(message)}\n`);
}

export function note(message: string): void {
  say('', message);
}

export function warn({ source, message }: Pick<Warning, 'source' | 'message'>): void {
  say(
    styleOf(standardError()).yellow('warning: '),
    source === undefined ? message : `${source}: ${message}`,
  );
}

export function complain(message: string): void {
  say(styleOf(standardError()).red('error: '), message);
}
