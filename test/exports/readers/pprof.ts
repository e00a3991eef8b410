import { runProgram, sumByName } from './support';

export const PPROF_TOOLS = ['go'];

/** `-symbolize=local` demangles as pprof does by default, and asks no server. */
export async function pprof(file, ...flags) {
  const args = ['tool', 'pprof', '-symbolize=local', '-nodefraction=0', ...flags, file];
  const { stdout, stderr } = await runProgram('go', args, { GOTOOLCHAIN: 'local', GOPROXY: 'off' });
  expect(stderr).toBe('');
  return stdout;
}

/** In milliseconds, bytes or blocks: pprof leaves a value as it is if it is not a time. */
export async function readPprof(file, ...flags) {
  const table = await pprof(file, '-top', '-nodecount=0', '-unit=ms', ...flags);
  const rows = table.matchAll(
    /^ *([\d.]+)\w* +\S+% +\S+% +\S+ +\S+% {2}(.*?)(?: \((?:partial-)?inline\))?$/gm,
  );
  return sumByName(Array.from(rows, ([, flat, name]) => [name, Number(flat)]));
}
