import { ensurePrintable, LjprofError, printable } from '@ljprof/base';

export function systemCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Node's message without its code in front, or the call and the path behind. */
export function reasonOf(error: unknown): string {
  const message = String((error as Error | undefined)?.message ?? error);
  return ensurePrintable(/^E[A-Z0-9]+: ([^,]+)/.exec(message)?.[1] ?? message);
}

export function readError(cause: unknown, path: string): LjprofError {
  const details = { source: ensurePrintable(path), cause };
  switch (systemCode(cause)) {
    case 'ENOENT':
    case 'ENOTDIR':
      return new LjprofError('not-found', 'no such file or folder; check the path', details);
    case 'EACCES':
    case 'EPERM':
      return new LjprofError(
        'no-permission',
        'no permission to read it; run as its owner, or change its mode',
        details,
      );
    case 'EISDIR':
      return new LjprofError('read-failed', 'this is a folder; name one dump in it', details);
    default:
      return new LjprofError('read-failed', `cannot read it: ${reasonOf(cause)}`, details);
  }
}

export function writeError(cause: unknown, path: string): LjprofError {
  const reason = systemCode(cause) === 'ENOENT' ? 'its folder does not exist' : reasonOf(cause);
  return new LjprofError('write-failed', `cannot write it: ${reason}`, {
    source: printable(path),
    cause,
  });
}
