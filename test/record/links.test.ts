// Servers that do not answer as they should, and a client that has no room.
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { encode } from '@msgpack/msgpack';
import { totalOf } from '@ljprof/profile';
import { readProfile, recordProfile } from '../../packages/node/src/library';
import { Spool } from '../../packages/node/src/record/spool';
import { folderForEachTest } from '../support/files';
import { startRecord, until, useTarantool } from '../support/tarantool';
import { describeWith } from '../support/tools';

const cwd = folderForEachTest();

async function withMock(onSocket, use) {
  const server = createServer((socket) => onSocket(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return use(`127.0.0.1:${server.address().port}`).finally(() => server.close());
}

test('a server that gives no greeting, and whose process is not here, may be stuck', () =>
  withMock(
    (socket) => socket.resume(),
    (address) => expect(recordProfile(address)).rejects.toThrow(/may be stuck.*record --pid/),
  ));

test('a login that needs pap-sha256 is named', () => {
  function packet(code, key, value) {
    const body = Buffer.from([0x81, 0, ...encode(code), 0x81, key, ...encode(value)]);
    return Buffer.concat([Buffer.from([0xce, 0, 0, 0, body.length]), body]);
  }
  const replies = [packet(0x802f, 0x31, 'User not found'), packet(0, 0x5b, 'pap-sha256')];
  const greeting = ['Tarantool 3.3.0 (Binary)', btoa('s'.repeat(32))].map(
    (line) => `${line.padEnd(63)}\n`,
  );
  return withMock(
    (socket) => socket.on('data', () => socket.write(replies.shift())).write(greeting.join('')),
    (address) => expect(recordProfile(`ops:secret@${address}`)).rejects.toThrow(/with pap-sha256/),
  );
});

test('the spool gives back what it took, and takes no disk for it', async () => {
  const spool = await Spool.open(cwd, cwd);
  const pieces = Array.from({ length: 40 }, (_, n) => Buffer.alloc(100_000 + n, n));
  for (const piece of pieces) await spool.add(piece);
  const back = [];
  for await (const chunk of spool.chunks()) back.push(chunk);
  expect([
    Buffer.concat(back).equals(Buffer.concat(pieces)),
    (await spool.file.stat()).size,
  ]).toEqual([true, 0]);
  await spool.close();
});

describeWith(['tarantool'], 'a recording is not lost', () => {
  const start = useTarantool();

  test('when its disk is full: it goes to another', async () => {
    const server = await start('two_handlers.lua');
    symlinkSync('/dev/full', join(cwd, 'full.ljprof'));
    const words = [server.console, '--seconds', '1', '-o', 'full.ljprof'];
    const { status, stderr } = await startRecord(words, { cwd, env: { TMPDIR: server.temporary } });
    expect([status, stderr]).toEqual([0, expect.stringContaining('its disk is full')]);
    const [saved] = readdirSync(server.temporary).filter((name) => name.endsWith('.ljprof'));
    expect(totalOf(await readProfile(join(server.temporary, saved)))).toBeGreaterThan(0);
  });

  test('when SIGTERM comes while the server is silent', async () => {
    const server = await start('served.lua', 'sort');
    const recording = startRecord([server.console, '--in-process', '--seconds', '600'], { cwd });
    await until(async () => (await server.state()).includes('fiber ljprof'));
    await server.evaluate("require('fiber').sleep(1.5) return true");
    server.child.kill('SIGSTOP');
    recording.child.kill('SIGTERM');
    expect(await recording).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('did not answer for 3 s; what had arrived is kept'),
    });
  });
});
