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
const SCHEME = /^(tcp|unix):\/\//i;
const QUERY = /\?(\w+=[^/@]*|[^@]*transport=[^@]*)$/;
const HOST_AND_PORT = /^(?:(?:\[([^\]]+)\]|([^:/[\]]+)):)?(\d+)$/;
const MOST_PORTS = 65535;

/** The text may be a password that lacks its `@`, so the message does not repeat it. */
function notAnAddress(): LjprofError {
  return new LjprofError(
    'bad-option',
    "an address is a socket's path, unix/:PATH, unix://PATH, HOST:PORT, tcp://HOST:PORT or PORT, with an optional USER@ before it",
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

/** The parameters of a URI that ask for what ljprof cannot do. */
function checkQuery(query: string): void {
  const parameters = new URLSearchParams(query);
  const [transport, authType] = [parameters.get('transport'), parameters.get('auth_type')];
  const unsupported =
    transport !== null && transport !== 'plain'
      ? `transport=${printable(transport)}: ljprof does not speak TLS`
      : authType !== null && authType !== 'chap-sha1'
        ? `auth_type=${printable(authType)}: ljprof logs in only with chap-sha1`
        : undefined;
  if (unsupported)
    throw new LjprofError(
      'bad-option',
      `the address has ${unsupported}; on the server's machine, give its console's socket or --pid`,
    );
}

/** Takes what Tarantool and `tt` do. */
export function parseAddress(uri: string): Address {
  const [scheme = '', name = ''] = SCHEME.exec(uri) ?? [];
  const [query = ''] = QUERY.exec(uri) ?? [];
  checkQuery(query);
  const text = uri.slice(scheme.length, uri.length - query.length);
  const at = endOfLogin(text);
  const place = text.slice(at + 1);
  const [, user, password] = /^([^:]*)(?::(.*))?$/s.exec(text.slice(0, Math.max(at, 0))) ?? [];
  const isPath = name.toLowerCase() === 'unix' && !place.startsWith(UNIX);
  const target = targetOf(isPath ? UNIX + place : scheme ? place.replace(/\/$/, '') : place);
  if (name.toLowerCase() === 'tcp' && 'path' in target) throw notAnAddress();
  return { target, label: printable(place), user: user || undefined, password };
}
