import { createConnection, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { formatBytes, type LjprofError } from '@ljprof/base';
import type { Address } from './address';
import { recordFailure } from './failure';

/** The largest that the agent sends is a source file of 4 MiB, as base64. */
export const MOST_REPLY_BYTES = 16 * 2 ** 20;

const STEP_SECONDS = 0.25;
const KEEP_ALIVE_MS = 15_000;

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
  /** How many seconds of silence end a wait. A server whose one thread is busy answers nobody. */
  patience = 120;
  /** For how many seconds nothing has come of the reply that is awaited. */
  silence = 0;
  /** How many milliseconds passed before the first byte of the last reply. */
  delay = 0;
  wasConnected = false;
  /** Whether the server is on this machine. */
  isLocal = false;
  private sentAt = performance.now();
  private mostPatience = Infinity;
  private received: Buffer = Buffer.alloc(0);
  private failure?: LjprofError;
  private wake?: () => void;

  constructor(
    private readonly socket: Duplex,
    readonly label: string,
  ) {
    socket.on('connect', () => {
      const { remoteAddress = '', localAddress = '' } = socket as Partial<Socket>;
      this.wasConnected = true;
      this.isLocal = remoteAddress === localAddress || /^(::ffff:)?127\./.test(remoteAddress);
    });
    socket.on('data', (chunk: Buffer) => {
      if (this.received.length === 0) this.delay = performance.now() - this.sentAt;
      this.silence = 0;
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
    return new Wire(
      createConnection({
        ...target,
        noDelay: true,
        keepAlive: true,
        keepAliveInitialDelay: KEEP_ALIVE_MS,
      }),
      label,
    );
  }

  tooLarge(): LjprofError {
    return recordFailure(this.label, `its reply is over ${formatBytes(MOST_REPLY_BYTES)}`);
  }

  send(bytes: Uint8Array | string): void {
    this.sentAt = performance.now();
    if (!this.failure) this.socket.write(bytes);
  }

  /** From now on, a wait ends after at most this much silence. */
  hurry(seconds: number): void {
    this.silence = 0;
    this.mostPatience = seconds;
  }

  /** `lengthOf` gives the length of the reply that the bytes start with, once it can tell. */
  async receive(lengthOf: (received: Buffer) => number | undefined): Promise<Buffer> {
    this.silence = 0;
    // Silence is counted in steps, so that a client that was suspended does not blame the server.
    const timer = setInterval(() => {
      this.silence += STEP_SECONDS;
      if (this.silence >= Math.min(this.patience, this.mostPatience))
        this.fail(recordFailure(this.label, `the server did not answer for ${this.silence} s`));
    }, 1000 * STEP_SECONDS);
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
      clearInterval(timer);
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
