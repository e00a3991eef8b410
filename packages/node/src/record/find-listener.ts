// Finds the Tarantool of this machine that listens at an address, by what /proc shows.

import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { basename, isAbsolute } from 'node:path';
import type { Address } from '@ljprof/remote';

const TCP_LISTENING = '0A';
const UNIX_LISTENER = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (.+)$/gm;

const textOf = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
const linkOf = (path: string): Promise<string> => readlink(path).catch(() => '');

async function identityOf(path: string): Promise<string | undefined> {
  const found = await stat(path).catch(() => undefined);
  return found && `${found.dev} ${found.ino}`;
}

/** A socket keeps the path that it was bound with, which may be relative to a folder that the server has left. */
async function unixInodes(folder: string, path: string): Promise<string[]> {
  const wanted = await identityOf(path);
  const firstFolder = /(?:^|\0)PWD=([^\0]*)/.exec(await textOf(`${folder}/environ`))?.[1];
  const inodes: string[] = [];
  for (const [, inode, bound] of (await textOf(`${folder}/net/unix`)).matchAll(UNIX_LISTENER)) {
    const starts = isAbsolute(bound) ? ['root'] : ['cwd', `root${firstFolder}`];
    for (const start of starts)
      if (wanted && (await identityOf(`${folder}/${start}/${bound}`)) === wanted)
        inodes.push(inode);
  }
  return inodes;
}

async function tcpInodes(port: number): Promise<string[]> {
  const tables = await Promise.all(['tcp', 'tcp6'].map((name) => textOf(`/proc/net/${name}`)));
  return tables
    .flatMap((table) => table.split('\n').map((line) => line.trim().split(/\s+/)))
    .filter((row) => row[3] === TCP_LISTENING && parseInt(row[1].split(':')[1], 16) === port)
    .map((row) => row[9]);
}

async function listens(pid: string, target: Address['target']): Promise<boolean> {
  const folder = `/proc/${pid}`;
  if (!basename(await linkOf(`${folder}/exe`)).startsWith('tarantool')) return false;
  const inodes = await ('path' in target
    ? unixInodes(folder, target.path)
    : tcpInodes(target.port));
  const descriptors = inodes.length > 0 ? await readdir(`${folder}/fd`).catch(() => []) : [];
  const links = await Promise.all(descriptors.map((fd) => linkOf(`${folder}/fd/${fd}`)));
  return inodes.some((inode) => links.includes(`socket:[${inode}]`));
}

/** The process's id, if exactly one listens there. */
export async function findListener(target: Address['target']): Promise<number | undefined> {
  const pids = (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name));
  const answers = await Promise.all(pids.map((pid) => listens(pid, target)));
  const found = pids.filter((_, at) => answers[at]);
  return found.length === 1 ? Number(found[0]) : undefined;
}
