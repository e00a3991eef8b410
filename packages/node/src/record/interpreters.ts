// Chooses the program that runs the sampler. Any LuaJIT can sample any other.

import { accessSync, constants, readFileSync, readlinkSync, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';

export interface Interpreter {
  readonly path: string;
  /** Whom it runs as, if not as this process's user. */
  readonly uid?: number;
  readonly gid?: number;
}

/** Any other program might do anything with our script. */
export const isInterpreter = (path: string): boolean =>
  /^(tarantool|luajit)([-.\d].*)?( \(deleted\))?$/.test(basename(path)) &&
  !basename(path).startsWith('luajit-parse');

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Where a shell would find a command. */
export function findProgram(name: string): string | undefined {
  const folders = name.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  return folders
    .map((folder) => resolve(folder, name))
    .find((path) => attempt(() => (accessSync(path, constants.X_OK), statSync(path).isFile())));
}

/** Those that this user has chosen to trust, by having them in the path. */
export function ownInterpreters(): Interpreter[] {
  return ['tarantool', 'luajit']
    .flatMap((name) => findProgram(name) ?? [])
    .map((path) => ({ path }));
}

/** What decides a process's rights, beside its user. */
function confinementOf(pid: number | 'self'): string {
  const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
  const spaces = ['mnt', 'user'].map((kind) =>
    attempt(() => readlinkSync(`/proc/${pid}/ns/${kind}`)),
  );
  return [/^CapEff:.*/m.exec(status), ...spaces].join();
}

/** A process's own binary comes first, but it never runs with more rights than that process has. */
export function interpretersFor(pid: number): Interpreter[] {
  const path = `/proc/${pid}/exe`;
  const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
  const [uid, gid] = ['Uid', 'Gid'].map((id) =>
    Number(new RegExp(`^${id}:\\s*\\d+\\s+(\\d+)`, 'm').exec(status)?.[1]),
  );
  const [theirs, ours] = [confinementOf(pid), confinementOf('self')];
  const withoutCapabilities = (confinement: string): string => confinement.replace(/^[^,]*/, '');
  const canRun =
    isInterpreter(attempt(() => readlinkSync(path)) ?? '') &&
    withoutCapabilities(theirs) === withoutCapabilities(ours);
  if (canRun && uid === process.geteuid?.() && theirs === ours)
    return [{ path }, ...ownInterpreters()];
  const canDrop = canRun && process.geteuid?.() === 0 && uid > 0;
  return [...(canDrop ? [{ path, uid, gid }] : []), ...ownInterpreters()];
}
