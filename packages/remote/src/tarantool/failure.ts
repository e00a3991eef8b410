import { LjprofError, printable } from '@ljprof/base';

const MOST_QUOTED = 500;

export function recordFailure(label: string, message: string, cause?: unknown): LjprofError {
  return new LjprofError('record-failed', message, { source: label, cause });
}

/** The server does not accept the user, or that user may not record. Trying again would not help. */
export class LoginRefused extends LjprofError {
  constructor(label: string, message: string) {
    super('record-failed', message, { source: label });
  }
}

/** A server's own words, fit for one line of a message. */
export function quoted(text: string): string {
  return printable(text.slice(0, MOST_QUOTED).replace(/\s+/g, ' ').trim());
}
