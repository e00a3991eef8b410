// The admin console: one line of Lua in, and YAML out.

import { quoted, recordFailure } from './failure';
import type { Protocol } from './protocol';
import type { Wire } from './wire';

const END_OF_REPLY = '\n...\n';
/** The agent writes its data straight to the socket, ahead of the reply. */
const RAW_BYTES = /^ljprof bytes (\d{1,7})\n/;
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
function lineOf(code: string, argument: string): string {
  return (
    "local digest = require('digest') " +
    `local a, b = (function(...) ${code} end)(${literalOf(argument)}) ` +
    "return 'ljprof.' .. digest.base64_encode(a, {nowrap = true}) .. '.' .. digest.base64_encode(b, {nowrap = true}) .. '.'"
  );
}

/** Where the bytes that come ahead of a reply start and end. */
function rawBytesIn(received: Buffer): [start: number, end: number] {
  const [heading = '', length = 0] = RAW_BYTES.exec(received.toString('latin1', 0, 32)) ?? [];
  return [heading.length, heading.length + Number(length)];
}

async function exchange(wire: Wire, line: string): Promise<[text: string, bytes: Buffer]> {
  wire.send(`${line}\n`);
  const reply = await wire.receive((received) => {
    const end = received.indexOf(END_OF_REPLY, rawBytesIn(received)[1]);
    return end < 0 ? undefined : end + END_OF_REPLY.length;
  });
  const [start, end] = rawBytesIn(reply);
  return [
    reply.toString('utf8', end, reply.length - END_OF_REPLY.length),
    reply.subarray(start, end),
  ];
}

export async function openConsole(wire: Wire): Promise<Protocol> {
  // The server may have another default. This lasts only as long as the connection.
  await exchange(wire, '\\set output yaml');
  return {
    pieceSize: 96 * 1024,
    async evaluate(code, argument) {
      // The console first tries a line with `return` before it, and only then as it is.
      const [reply, raw] = await exchange(wire, `(function() ${lineOf(code, argument)} end)()`);
      const [, first, second] = RESULT.exec(reply) ?? [];
      if (first === undefined) {
        const words = quoted(reply.replace(/^---\s+(- error:)?/, ''));
        throw recordFailure(wire.label, `the console answered: ${words}`);
      }
      return [Buffer.from(first, 'base64'), raw.length > 0 ? raw : Buffer.from(second, 'base64')];
    },
  };
}
