import { openConsole } from './console';
import { quoted, recordFailure } from './failure';
import { type Login, openIproto } from './iproto';
import type { Protocol } from './protocol';
import type { Wire } from './wire';

const GREETING_SIZE = 128;
const LINE_SIZE = 64;
const GREETING_SECONDS = 10;
const NAME = 'Tarantool ';

/** Tells the protocol from the server's greeting. `login` is called only if that one has logins. */
export async function greet(
  wire: Wire,
  login: () => Promise<Login | undefined>,
): Promise<Protocol> {
  const bytes = await wire.receive(
    // Another kind of server need not send that much.
    (received) =>
      NAME.startsWith(received.toString('latin1', 0, NAME.length))
        ? GREETING_SIZE
        : received.length,
    GREETING_SECONDS,
    `no greeting came in ${GREETING_SECONDS} s; is this Tarantool's console or its binary port, without TLS?`,
  );
  const [first, second] = [0, LINE_SIZE].map((at) => bytes.toString('latin1', at, at + LINE_SIZE));
  if (first.startsWith(NAME) && first.includes('(Lua console)')) return openConsole(wire);
  if (first.startsWith(NAME) && first.includes('(Binary)'))
    return openIproto(wire, Buffer.from(second, 'base64'), await login());
  throw recordFailure(wire.label, `this is not Tarantool: it greets with "${quoted(first)}"`);
}
