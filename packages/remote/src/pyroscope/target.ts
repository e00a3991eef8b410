import { LjprofError, printable } from '@ljprof/base';
import type { PushCredentials, PushOptions } from './options';

const PUSH_PATH = '/push.v1.PusherService/Push';
const DEFAULT_TIMEOUT = 30_000;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;
/** In 2262, nanoseconds outgrow 64 bits. */
const LATEST_TIME = 2 ** 63 / 1e6;
const LABEL_NAME = /^[A-Za-z_][\w.]*$/;
/** Labels that ljprof sets itself, and those that steer the server. */
const RESERVED_LABEL = /^(__|service_name$|vm_state$)/;
const HEADER_VALUE = /^[\x21-\x7e]+$/;

export interface Label {
  readonly name: string;
  readonly value: string;
}

/** Where a push goes, and as whom. */
export interface Target {
  readonly url: URL;
  readonly labels: readonly Label[];
  readonly tenant?: string;
  readonly authorization?: string;
  /** What must never be printed, even if the server repeats it. */
  readonly secrets: readonly string[];
  readonly timeout: number;
}

function refuse(message: string): never {
  throw new LjprofError('bad-option', printable(message));
}

/** Checks every option that does not depend on the profile. */
export function targetOf(options: PushOptions): Target {
  const { tenant, time, timeout = DEFAULT_TIMEOUT } = options;
  if (tenant !== undefined && !HEADER_VALUE.test(tenant)) {
    refuse(`the tenant "${tenant}" must be ASCII, with no spaces, and not empty`);
  }
  if (!(timeout > 0)) refuse('the timeout must be a number above 0');
  if (time !== undefined && !(time > 0 && time < LATEST_TIME))
    refuse('the time must be in milliseconds since 1970');
  return {
    url: endpointOf(String(options.url)),
    labels: labelsOf(options),
    tenant,
    timeout: Math.min(Math.ceil(timeout), LONGEST_TIMEOUT),
    ...authorizationOf(options.credentials ?? credentialsInEnvironment()),
  };
}

/** No message repeats the text, which may hold a password. */
function endpointOf(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    refuse("the URL must be Pyroscope's address, such as http://localhost:4040");
  }
  if (url.username || url.password) {
    refuse(
      'the URL must not hold credentials; set PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD',
    );
  }
  const path = url.pathname.replace(/\/+$/, '');
  url.pathname = path.endsWith(PUSH_PATH) ? path : path + PUSH_PATH;
  return url;
}

function labelsOf({ service, labels = {} }: PushOptions): Label[] {
  if (!service) refuse('the service needs a name');
  for (const [name, value] of Object.entries(labels)) {
    if (!LABEL_NAME.test(name)) {
      refuse(`the label name "${name}" must be letters, digits, _ and ., and start with a letter`);
    }
    if (RESERVED_LABEL.test(name)) refuse(`the label name "${name}" is reserved`);
    if (value === '' || value === undefined) refuse(`the label ${name} needs a value`);
  }
  // Going through UTF-8 mends half a surrogate pair, which the server's JSON reader would refuse.
  return [['service_name', service], ...Object.entries(labels)].map(([name, value]) => ({
    name,
    value: Buffer.from(String(value)).toString(),
  }));
}

function credentialsInEnvironment(): PushCredentials | undefined {
  // A secret that was read from a file often ends in a line break.
  const read = (name: string): string | undefined => process.env[name]?.replace(/[\r\n]+$/, '');
  const username = read('PYROSCOPE_BASIC_AUTH_USER');
  const password = read('PYROSCOPE_BASIC_AUTH_PASSWORD');
  const token = read('PYROSCOPE_AUTH_TOKEN');
  if (token && (username || password)) {
    refuse('set either PYROSCOPE_AUTH_TOKEN or PYROSCOPE_BASIC_AUTH_*, not both');
  }
  if (token) return { token };
  if (username && password) return { username, password };
  if (!username && !password) return undefined;
  refuse('set both PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD, or neither');
}

function authorizationOf(credentials?: PushCredentials): Pick<Target, 'authorization' | 'secrets'> {
  if (credentials === undefined) return { secrets: [] };
  if ('token' in credentials) {
    const { token } = credentials;
    // Left to `fetch`, this error would quote the token.
    if (!HEADER_VALUE.test(token)) refuse('the token must be ASCII, with no spaces, and not empty');
    return { authorization: `Bearer ${token}`, secrets: [token] };
  }
  const { username, password } = credentials;
  const encoded = Buffer.from(`${username}:${password}`).toString('base64');
  return { authorization: `Basic ${encoded}`, secrets: [encoded, password].filter(Boolean) };
}
