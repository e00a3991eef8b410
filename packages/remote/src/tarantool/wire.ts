import { createConnection } from 'node:net';
import type { Duplex } from 'node:stream';
import { formatBytes, type LjprofError } from '@ljprof/base';
import type { Address } from './address';
import { recordFailure } from './failure';

/** The largest that the agent sends is a source file of 4 MiB, as base64. */
export const MOST_REPLY_BYTES = 16 * 2 ** 20;

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such socket',
  ENOTDIR: 'there is no such socket',
  ENOTSOCK: 'it is not a socket',
  ECONNREFUSED: 'nothing listens there',
  EACCES: 'no permission to use the socket; run ljprof as the user that Tarantool runs as',
  ENOTFOUND: 'there is no such host',
  EAI_AGAIN: "the host's name could not be looked up",
  EHOSTUNREACH: 'the host cannot be reached',
  ENETUNREACH: 'the host cannot be reached',
  EINVAL: 'the path is too long for a socket; use a relative one',
  ECONNRESET: 'the server closed the connection',
  EPIPE: 'the server closed the connection',
};

/** A connection, read in whole replies. Every failure is an `LjprofError` that names the server. */
export class Wire {
  private received: Buffer = Buffer.alloc(0);
  private failure?: LjprofError;
  private wake?: () => void;

  constructor(
    private readonly socket: Duplex,
    readonly label: string,
  ) {
    socket.on('data', (chunk: Buffer) => {
      this.received = Buffer.concat([this.received, chunk]);
      if (this.received.length > MOST_REPLY_BYTES) this.fail(this.tooLarge());
      this.wake?.();
    });
    socket.on('error', (error: NodeJS.ErrnoException) =>
      this.fail(recordFailure(label, CAUSES[error.code ?? ''] ?? error.message, error)),
    );
    for (const event of ['end', 'close'])
      socket.on(event, () => this.fail(recordFailure(label, CAUSES.ECONNRESET)));
  }

  static connect({ target, label }: Address): Wire {
    return new Wire(createConnection({ ...target, noDelay: true }), label);
  }

  tooLarge(): LjprofError {
    return recordFailure(this.label, `its reply is over ${formatBytes(MOST_REPLY_BYTES)}`);
  }

  send(bytes: Uint8Array | string): void {
    if (!this.failure) this.socket.write(bytes);
  }

  /** `lengthOf` gives the length of the reply that the bytes start with, once it can tell. */
  async receive(
    lengthOf: (received: Buffer) => number | undefined,
    seconds: number,
    silence = `the server did not answer for ${seconds} s`,
  ): Promise<Buffer> {
    const timer = setTimeout(() => this.fail(recordFailure(this.label, silence)), seconds * 1000);
    try {
      for (;;) {
        const { received } = this;
        const length = lengthOf(received);
        if (length !== undefined && length <= received.length) {
          this.received = received.subarray(length);
          return received.subarray(0, length);
        }
        if (this.failure) throw this.failure;
        await new Promise<void>((resolve) => (this.wake = resolve));
      }
    } finally {
      clearTimeout(timer);
    }
  }

  close(): void {
    this.fail(recordFailure(this.label, 'the connection was closed'));
  }

  private fail(failure: LjprofError): void {
    this.failure ??= failure;
    this.socket.destroy();
    this.wake?.();
  }
}
