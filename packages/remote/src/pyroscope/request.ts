import { printable } from '@ljprof/base';
import { type Dispatcher, fetch, Headers, type Response } from 'undici';
import type { Target } from './target';

const MAX_REDIRECTS = 5;
const MAX_REPLY_BYTES = 1 << 16;
const MAX_QUERY_REPLY_BYTES = 1 << 22;
const MAX_REASON_LENGTH = 400;
const ABOUT_PROFILE = [400, 413, 422];
const OUTSIDE_WINDOW =
  /profile timestamp: ([\d-]+ [\d:]+)[^,]*UTC, the ingestion window (?:starts at ([\d-]+ [\d:]+))?/;

export const TOO_OLD = 'the profile is too old';

/** Why a request did not succeed. */
export interface Failure {
  /** One printable line, free of secrets. */
  readonly reason: string;
  /** Whether the server refused it for now. A request with no answer may have been stored. */
  readonly isTransient: boolean;
  /** Whether the server refused this profile, as it would again. Other failures are the same for any profile. */
  readonly isAboutProfile?: boolean;
  /** The wait that the server asked for, in milliseconds. */
  readonly retryAfter?: number;
}

/** Runs `work` with a signal that is aborted with the caller's, or at the target's timeout. */
async function inTime<T>(
  { timeout }: Target,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  // `AbortSignal.any` would leave something on the caller's signal for each request, which a long watch adds up.
  const ending = new AbortController();
  const end = (): void => ending.abort(new Error(`no answer within ${timeout / 1000} s`));
  const deadline = setTimeout(end, timeout);
  signal?.addEventListener('abort', end);
  try {
    signal?.throwIfAborted();
    return await work(ending.signal);
  } finally {
    clearTimeout(deadline);
    signal?.removeEventListener('abort', end);
  }
}

/** Posts one message. Nothing is returned for success, and only `signal` makes it throw. */
export async function post(
  target: Target,
  dispatcher: Dispatcher,
  body: string,
  signal?: AbortSignal,
): Promise<Failure | undefined> {
  try {
    return await inTime(target, signal, (either) =>
      postAndFollow(target, dispatcher, body, either),
    );
  } catch (error) {
    signal?.throwIfAborted();
    return final(safeText(describeNetworkError(error as Error), target));
  }
}

/** Calls a method of Pyroscope's querier. Any failure rejects. */
export function query(
  target: Target,
  dispatcher: Dispatcher,
  method: string,
  message: object,
  signal?: AbortSignal,
): Promise<unknown> {
  const url = new URL(target.url);
  url.pathname = url.pathname.replace(/[^/]+\/[^/]+$/, `querier.v1.QuerierService/${method}`);
  const request = {
    method: 'POST',
    headers: headersOf(target),
    body: JSON.stringify(message),
    dispatcher,
  };
  return inTime(target, signal, async (either) => {
    const response = await fetch(url, { ...request, signal: either, redirect: 'error' });
    return JSON.parse(await readSome(response, MAX_QUERY_REPLY_BYTES));
  });
}

function headersOf({ tenant, authorization }: Target): Headers {
  const headers = new Headers({
    'Content-Type': 'application/json',
    'Connect-Protocol-Version': '1',
    'User-Agent': 'ljprof',
  });
  if (tenant) headers.set('X-Scope-OrgID', tenant);
  if (authorization) headers.set('Authorization', authorization);
  return headers;
}

function final(reason: string): Failure {
  return { reason, isTransient: false };
}

/** An address without the parts that may be secret. */
function shownUrl({ protocol, host, pathname }: URL): string {
  return `${protocol}//${host}${pathname}`;
}

async function postAndFollow(
  target: Target,
  dispatcher: Dispatcher,
  body: string,
  signal: AbortSignal,
): Promise<Failure | undefined> {
  const headers = headersOf(target);
  let url = target.url;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    // Left to itself, `fetch` turns some redirects into a GET, whose 200 would pass for success.
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body,
      signal,
      dispatcher,
      redirect: 'manual',
    });
    const reply = await readSome(response);
    const location = response.headers.get('Location');
    if (response.status < 300 || response.status >= 400 || location === null) {
      const withheld = target.authorization !== undefined && !headers.has('Authorization');
      return judge(response, reply, target, withheld);
    }

    const next = new URL(location, url);
    const keepsBody = response.status === 307 || response.status === 308;
    const isAsSecure = next.protocol === 'https:' || next.protocol === url.protocol;
    if (!keepsBody || !isAsSecure || next.username || next.password) {
      const shown = safeText(shownUrl(next), target);
      return final(
        `redirected (${response.status}) to ${shown}; if that is Pyroscope, use its URL`,
      );
    }
    if (next.origin !== url.origin) headers.delete('Authorization');
    url = next;
  }
  return final(`more than ${MAX_REDIRECTS} redirects`);
}

function judge(
  { ok, status, statusText, headers }: Response,
  reply: string,
  target: Target,
  wereCredentialsWithheld: boolean,
): Failure | undefined {
  const isPage = /^text\/html/i.test(headers.get('Content-Type') ?? '');
  if (ok && isPage) return final("the answer is a web page, so this is not Pyroscope's API");
  // `PushResponse` has no fields. Anything else comes from a gateway that stored nothing.
  if (ok && /^\s*(\{\s*\}\s*)?$/.test(reply)) return undefined;
  if (ok) {
    const said = safeText(explanationIn(reply), target);
    return final(`the answer has status ${status}, but is not Pyroscope's: ${said}`);
  }

  // A proxy's error page says no more than its status does.
  const explanation = isPage ? '' : explanationIn(reply);
  const text = [`${status} ${statusText}`.trim(), explanation].filter(Boolean).join(': ');
  let advice = '';
  if (status === 401 || status === 403) {
    if (wereCredentialsWithheld) advice = ' (credentials do not follow a redirect to another host)';
    if (!target.authorization) advice = ' (no credentials are set; see ljprof push --help)';
  }
  return {
    reason: outsideWindow(explanation) ?? safeText(text, target) + advice,
    isAboutProfile: ABOUT_PROFILE.includes(status),
    isTransient: status === 429 || status >= 500,
    retryAfter: parseRetryAfter(headers.get('Retry-After') ?? ''),
  };
}

/** Pyroscope's own message starts with every label, and has the dates only at its end. */
function outsideWindow(explanation: string): string | undefined {
  const [, date, start = ''] = OUTSIDE_WINDOW.exec(explanation) ?? [];
  if (!date) return undefined;
  return date <= start
    ? `${TOO_OLD}: it is dated ${date} UTC, and the server takes none from before ${start} UTC (its -validation.reject-older-than)`
    : `the profile is dated in the future, at ${date} UTC; check the clocks of the recorded server and of Pyroscope`;
}

/** The start of a reply, which may have no end. */
async function readSome({ body }: Response, most = MAX_REPLY_BYTES): Promise<string> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= most) break;
  }
  return Buffer.concat(chunks).toString();
}

/** Pyroscope's errors are `{code, message}`, and its gateways' are `{error}` or plain text. */
function explanationIn(reply: string): string {
  try {
    const { message, error } = JSON.parse(reply);
    return [message, error].find((field) => typeof field === 'string') ?? reply;
  } catch {
    return reply;
  }
}

/** Seconds or a date. */
function parseRetryAfter(header: string): number | undefined {
  if (/^\d+(\.\d+)?$/.test(header)) return Number(header) * 1000;
  const date = Date.parse(header);
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}

function describeNetworkError(error: Error): string {
  if (error.cause) return describeNetworkError(error.cause as Error);
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return 'the connection was refused';
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'the host name was not found';
  if (code === 'ECONNRESET' || code === 'UND_ERR_SOCKET') return 'the connection was closed early';
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return 'the server does not speak https';
  if (/SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code ?? '')) {
    return `${message}; name the file of its authority's certificate in NODE_EXTRA_CA_CERTS`;
  }
  return message || code || 'the request failed';
}

/** Secrets go first, so that neither tidying nor cutting can leave a piece of one. */
function safeText(text: string, { secrets }: Target): string {
  const spellings = secrets.flatMap((secret) => [
    secret,
    JSON.stringify(secret).slice(1, -1),
    new URLSearchParams({ '': secret }).toString().slice(1),
  ]);
  const redacted = spellings.reduce((left, secret) => left.replaceAll(secret, '***'), text);
  const characters = [...redacted.replace(/\s+/g, ' ').trim()];
  const isLong = characters.length > MAX_REASON_LENGTH;
  return printable(characters.slice(0, MAX_REASON_LENGTH).join('')) + (isLong ? '…' : '');
}
