// All that a server sends in one recording, over each protocol.
import { Duplex } from 'node:stream';
import { encode } from '@msgpack/msgpack';
import { LjprofError } from '@ljprof/base';
import { greet, Session, Wire } from '../../packages/remote/src/tarantool';
import { checkText } from '../check-output';

const STATUS = {
  engine: 'sampler',
  server: 'Tarantool 3.2.1',
  instance: 'a%1B',
  startTime: 1,
  seconds: 30,
  interval: 10,
  elapsed: 5,
  size: 9,
};
const REPLIES = [
  [{ fiber: 101, status: STATUS }, ''],
  [{ ...STATUS, reason: 'time', finished: true, cpuTime: 4 }, 'end 100\n'],
  [{ done: true }, 'return 1\n'],
].map(([fields, bytes]) => [JSON.stringify(fields), bytes]);

const greeting = (...lines: string[]): string =>
  lines.map((line) => `${line.padEnd(63)}\n`).join('');

function consoleReplies(replies: string[][]): Uint8Array {
  const answers = replies.map(
    ([json, bytes]) =>
      `${bytes && `ljprof bytes ${bytes.length}\n${bytes}`}---\n- ljprof.${btoa(json)}..\n...\n`,
  );
  return Buffer.from(
    [
      greeting('Tarantool 3.2.1 (Lua console)', ''),
      '---\n...\n',
      ...answers,
      '---\n- error: oops\n...\n',
    ].join(''),
  );
}

function packet(code: number, key: number, value: unknown): Uint8Array {
  const bytes = Buffer.from([
    0xce,
    0,
    0,
    0,
    0,
    0x81,
    0,
    ...encode(code),
    0x81,
    key,
    ...encode(value),
  ]);
  bytes.writeUInt32BE(bytes.length - 5, 1);
  return bytes;
}

function iprotoReplies(replies: string[][]): Uint8Array {
  return Buffer.concat([
    Buffer.from(greeting('Tarantool 3.2.1 (Binary)', btoa('s'.repeat(32)))),
    ...[[], ...replies].map((data) => packet(0, 0x30, data)),
    packet(0x802a, 0x31, 'Execute access is denied'),
  ]);
}

async function record(wire: Wire): Promise<unknown> {
  const protocol = await greet(wire, async () => ({ user: 'ops', password: 'secret' }));
  // How many parts the agent is sent in depends on the clock, so the input has no replies to them.
  const evaluate: typeof protocol.evaluate = async (code, argument) =>
    argument.startsWith('{"name":"load"')
      ? [Buffer.from('{}'), Buffer.from('')]
      : protocol.evaluate(code, argument);
  const session = new Session({ pieceSize: protocol.pieceSize, evaluate }, 'server');
  const opened = await session.open({ mode: 'cpu' });
  if ('refusal' in opened) return opened.message;
  const { status } = await session.poll(true);
  await session.source('app.lua');
  return [
    status.server,
    status.instance ?? '',
    status.reason ?? '',
    status.size,
    new Date(status.startTime).getTime(),
  ];
}

export default {
  name: 'replies',

  seeds: (): Uint8Array[] =>
    [
      REPLIES,
      REPLIES.slice(0, 1),
      [['{"refusal":"busy","message":"another profiler"}', '']],
    ].flatMap((replies) => [consoleReplies(replies), iprotoReplies(replies)]),

  async run(input: Uint8Array): Promise<void> {
    const socket = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
    const wire = new Wire(socket, 'server');
    socket.push(input);
    socket.push(null);
    try {
      checkText(String(await record(wire)));
    } catch (error) {
      if (error instanceof LjprofError) checkText(error.message);
      throw error;
    } finally {
      wire.close();
    }
  },
};
