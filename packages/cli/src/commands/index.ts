import type { Command } from '../call/command';

/** In the order of the help. A call loads only its own. */
const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  record: async () => (await import('./record')).record,
  watch: async () => (await import('./watch')).watch,
  stacks: async () => (await import('./stacks')).stacks,
  report: async () => (await import('./report')).report,
  flamegraph: async () => (await import('./flamegraph')).flamegraph,
  leaks: async () => (await import('./leaks')).leaks,
  source: async () => (await import('./source')).source,
  diff: async () => (await import('./diff')).diff,
  folded: async () => (await import('./folded')).folded,
  export: async () => (await import('./export')).exportCommand,
  push: async () => (await import('./push')).push,
  info: async () => (await import('./info')).info,
  events: async () => (await import('./events')).events,
  viewer: async () => (await import('./viewer')).viewer,
  agent: async () => (await import('./agent')).agent,
  symbolize: async () => (await import('./symbolize')).symbolize,
};

export const COMMAND_NAMES = Object.keys(COMMANDS);

export function loadCommand(name: string): Promise<Command> {
  return COMMANDS[name]();
}

export function loadCommands(): Promise<Command[]> {
  return Promise.all(COMMAND_NAMES.map(loadCommand));
}
