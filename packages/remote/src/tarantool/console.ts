// The admin console: one line of Lua in, and YAML out.

import { quoted, recordFailure } from './failure';
import type { Protocol } from './protocol';
import type { Wire } from './wire';

const END_OF_REPLY = '\n...\n';
/** The agent writes its data straight to the socket, ahead of the reply. */
const RAW_BYTES = /^ljprof bytes (\d{1,7})\n/;
/** The socket that the console reads its lines from. */
const OWN_SOCKET = "require('fiber').self().storage.console.client";
const MOST_LITERAL_LENGTH = 4096;
const RESULT = /^---\s+- ['"]?ljprof\.([\w+/=]*)\.([\w+/=]*)\./;

/** A Lua string that no text can end. A console copies its line four times, so this is shorter than base64. */
function literalOf(text: string): string {
  const escape = (byte: string): string =>
    /['\\]/.test(byte) ? `\\${byte}` : `\\${String(byte.charCodeAt(0)).padStart(3, '0')}`;
  return `'${Buffer.from(text)
    .toString('latin1')
    .replace(/[^ -~]|['\\]/g, escape)}'`;
}

/** YAML leaves base64 on one line, so the reply needs no parser. */
function lineOf(code: string, expression: string): string {
  return (
    "local digest = require('digest') " +
    `local a, b = (function(...) ${code} end)(${expression}) ` +
    "return 'ljprof.' .. digest.base64_encode(a, {nowrap = true}) .. '.' .. digest.base64_encode(b, {nowrap = true}) .. '.'"
  );
}

/** The pieces that have come ahead of a reply, and where they end. */
function rawBytesIn(received: Buffer): [pieces: Buffer[], end: number] {
  const pieces: Buffer[] = [];
  for (let end = 0; ;) {
    const [heading, length] = RAW_BYTES.exec(received.toString('latin1', end, end + 32)) ?? [];
    if (!heading) return [pieces, end];
    const start = end + heading.length;
    end = start + Number(length);
    pieces.push(received.subarray(start, end));
  }
}

async function exchange(
  wire: Wire,
  line: string,
  after = '',
): Promise<[text: string, bytes: Buffer]> {
  wire.send(`${line}\n${after}`);
  const reply = await wire.receive((received) => {
    const end = received.indexOf(END_OF_REPLY, rawBytesIn(received)[1]);
    return end < 0 ? undefined : end + END_OF_REPLY.length;
  });
  const [pieces, end] = rawBytesIn(reply);
  return [reply.toString('utf8', end, reply.length - END_OF_REPLY.length), Buffer.concat(pieces)];
}

export async function openConsole(wire: Wire): Promise<Protocol> {
  // The server may have another default. This lasts only as long as the connection.
  await exchange(wire, '\\set output yaml');
  let hasOwnSocket: boolean | undefined;

  /** Long texts follow their line and are read from the socket, which makes a fifth of the garbage. */
  async function pass(texts: string[]): Promise<[expression: string, after?: string]> {
    const after = texts.join('');
    if (after.length > MOST_LITERAL_LENGTH) {
      hasOwnSocket ??= /^- true$/m.test((await exchange(wire, `${OWN_SOCKET}.read ~= nil`))[0]);
      const reads = texts.map((text) => `s:read(${Buffer.byteLength(text)})`).join();
      if (hasOwnSocket) return [`(function(s) return ${reads} end)(${OWN_SOCKET})`, after];
    }
    return [texts.map(literalOf).join()];
  }

  return {
    pieceSize: 96 * 1024,
    async evaluate(code, ...texts) {
      const [expression, after] = await pass(texts);
      // The console first tries a line with `return` before it, and only then as it is.
      const line = `(function() ${lineOf(code, expression)} end)()`;
      const [reply, raw] = await exchange(wire, line, after);
      const [, first, second] = RESULT.exec(reply) ?? [];
      if (first === undefined) {
        const words = quoted(reply.replace(/^---\s+(- error:)?/, ''));
        throw recordFailure(wire.label, `the console answered: ${words}`);
      }
      return [Buffer.from(first, 'base64'), raw.length > 0 ? raw : Buffer.from(second, 'base64')];
    },
  };
}
