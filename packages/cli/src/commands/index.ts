import type { Command } from '../call/command';
import { diff } from './diff';
import { events } from './events';
import { exportCommand } from './export';
import { flamegraph } from './flamegraph';
import { folded } from './folded';
import { info } from './info';
import { leaks } from './leaks';
import { push } from './push';
import { report } from './report';
import { source } from './source';
import { symbolize } from './symbolize';

/** In the order of the help. */
export const COMMANDS: readonly Command[] = [
  report,
  flamegraph,
  leaks,
  source,
  diff,
  folded,
  exportCommand,
  push,
  info,
  events,
  symbolize,
];
