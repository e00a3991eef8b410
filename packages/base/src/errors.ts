/** Why something failed. Later releases may add codes. */
export type ErrorCode =
  | 'not-found'
  | 'no-permission'
  | 'read-failed'
  | 'write-failed'
  | 'empty'
  | 'not-a-dump'
  | 'unknown-version'
  | 'cut'
  | 'damaged'
  | 'over-limit'
  | 'mixed-kinds'
  | 'inconclusive'
  | 'bad-binary'
  | 'bad-option'
  | 'push-failed'
  | 'record-failed';

export interface ErrorDetails {
  /** Where the fault lies, in bytes of the uncompressed input. */
  readonly offset?: number;
  /** The name of the file or stream. */
  readonly source?: string;
  readonly cause?: unknown;
}

/** Every failure that input, output or an option can cause. Its message is one line, for a person. */
export class LjprofError extends Error {
  override readonly name: string = 'LjprofError';
  readonly code: ErrorCode;
  /** Where the fault lies, in bytes of the uncompressed input. */
  readonly offset?: number;
  /** The name of the file or stream. The message starts with it. */
  readonly source?: string;

  constructor(code: ErrorCode, message: string, { offset, source, cause }: ErrorDetails = {}) {
    super(source === undefined ? message : `${source}: ${message}`, cause ? { cause } : undefined);
    this.code = code;
    this.offset = offset;
    this.source = source;
  }
}
