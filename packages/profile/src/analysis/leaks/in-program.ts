import type { Frame } from '../../model/profile';

/** The agent's chunks are named `=ljprof/NAME`, where a file of the program would end in `.lua`. */
export function isInAgent({ file = '' }: Frame): boolean {
  return /^ljprof\/[\w/-]+$/.test(file);
}

/** Whether a site is a line of the program's own Lua, and not of Tarantool's, of the agent, of C or of the VM. */
export function isInProgram(frame: Frame): boolean {
  const { kind, file } = frame;
  const isLua = (kind === 'lua' || kind === 'trace') && file !== undefined;
  return isLua && !file.startsWith('builtin/') && !isInAgent(frame);
}
