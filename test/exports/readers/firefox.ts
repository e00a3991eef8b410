import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installed, runProgram, sumByName } from './support';

const CLI = installed('@firefox-devtools/profiler-cli/dist/profiler-cli.js');
export const FIREFOX_TOOLS = [CLI];

/** Loads a file into the profiler's daemon, and gives `use` a way to query it, and its symbol server. */
export async function withFirefox(file, use) {
  const sessions = mkdtempSync(join(tmpdir(), 'pq-'));
  const cli = (...args) =>
    runProgram(process.execPath, [CLI, ...args], { PROFILER_CLI_SESSION_DIR: sessions });
  const asked = [];
  const symbolServer = createServer(({ url }, response) => {
    asked.push(url);
    response.writeHead(404).end();
  });
  await new Promise((resolve) => symbolServer.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${symbolServer.address().port}`;
  const query = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);
  try {
    await cli('load', file, '--symbol-server', url);
    const result = await use(query, url);
    expect(asked).toEqual([]);
    return result;
  } finally {
    symbolServer.close();
    await cli('stop', '--all');
    rmSync(sessions, { recursive: true, force: true });
  }
}

/** In samples, bytes or blocks. */
export function readFirefox(file) {
  return withFirefox(file, async (query) => {
    const { functions } = await query('thread', 'functions', '--limit', '0');
    return sumByName(functions.map(({ name, selfSamples }) => [name, selfSamples]));
  });
}
