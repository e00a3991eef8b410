import { LjprofError, printable } from '@ljprof/base';

/** Where a Tarantool listens. */
export interface Address {
  readonly target: { readonly path: string } | { readonly host: string; readonly port: number };
  /** As it was typed, less the user and the password. Only this may be shown or stored. */
  readonly label: string;
  readonly user?: string;
  readonly password?: string;
}

const UNIX = 'unix/:';
const PLAINLY_A_PATH = /^(\.{0,2}\/|unix\/:)/;
const HOST_AND_PORT = /^(?:(?:\[([^\]]+)\]|([^:/[\]]+)):)?(\d+)$/;
const MOST_PORTS = 65535;

/** The text may be a password that lacks its `@`, so the message does not repeat it. */
function notAnAddress(): LjprofError {
  return new LjprofError(
    'bad-option',
    "an address is a socket's path, unix/:PATH, HOST:PORT or PORT, with an optional USER@ before it",
  );
}

function targetOf(text: string): Address['target'] {
  const [, ipv6, host, port] = HOST_AND_PORT.exec(text) ?? [];
  if (port !== undefined) {
    if (Number(port) < 1 || Number(port) > MOST_PORTS) throw notAnAddress();
    return { host: ipv6 ?? host ?? 'localhost', port: Number(port) };
  }
  const path = text.startsWith(UNIX) ? text.slice(UNIX.length) : text;
  if (path === '' || path.includes('\0') || (text.includes(':') && !PLAINLY_A_PATH.test(text)))
    throw notAnAddress();
  return { path };
}

/** Both a password and a path may hold an `@`. */
function endOfLogin(text: string): number {
  if (PLAINLY_A_PATH.test(text)) return -1;
  const beforePath = text.indexOf(`@${UNIX}`);
  return beforePath >= 0 ? beforePath : text.lastIndexOf('@');
}

export function parseAddress(text: string): Address {
  const at = endOfLogin(text);
  const place = text.slice(at + 1);
  const [, user, password] = /^([^:]*)(?::(.*))?$/s.exec(text.slice(0, Math.max(at, 0))) ?? [];
  return { target: targetOf(place), label: printable(place), user: user || undefined, password };
}
