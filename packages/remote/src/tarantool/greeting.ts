import { LjprofError } from '@ljprof/base';
import { openConsole } from './console';
import { quoted, recordFailure } from './failure';
import { type Login, openIproto } from './iproto';
import type { Protocol } from './protocol';
import type { Wire } from './wire';

const GREETING_SIZE = 128;
const LINE_SIZE = 64;
const GREETING_SECONDS = 10;
const NAME = 'Tarantool ';

/** The connection was accepted, as the kernel does even for a server whose thread is stuck. */
export class NoGreeting extends LjprofError {
  constructor(label: string, seconds: number) {
    const message = `no greeting came in ${seconds} s, so the server's thread may be stuck; on its machine, run \`ljprof record --pid PID\``;
    super('record-failed', message, { source: label });
  }
}

async function receiveGreeting(wire: Wire, seconds: number): Promise<Buffer> {
  const { patience } = wire;
  wire.patience = seconds;
  try {
    return await wire.receive((received) =>
      // Another kind of server need not send that much.
      NAME.startsWith(received.toString('latin1', 0, NAME.length))
        ? GREETING_SIZE
        : received.length,
    );
  } catch (error) {
    throw wire.silence >= seconds && wire.wasConnected
      ? new NoGreeting(wire.label, seconds)
      : error;
  } finally {
    wire.patience = patience;
  }
}

/** Tells the protocol from the server's greeting. `login` is called only if that one has logins. */
export async function greet(
  wire: Wire,
  login: () => Promise<Login | undefined>,
  seconds = GREETING_SECONDS,
): Promise<Protocol> {
  const bytes = await receiveGreeting(wire, seconds);
  const [first, second] = [0, LINE_SIZE].map((at) => bytes.toString('latin1', at, at + LINE_SIZE));
  if (first.startsWith(NAME) && first.includes('(Lua console)')) return openConsole(wire);
  if (first.startsWith(NAME) && first.includes('(Binary)'))
    return openIproto(wire, Buffer.from(second, 'base64'), await login());
  throw recordFailure(wire.label, `this is not Tarantool: it greets with "${quoted(first)}"`);
}
