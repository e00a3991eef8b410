import type { Command } from '../command';
import { events } from './events';
import { folded } from './folded';
import { info } from './info';
import { leaks } from './leaks';
import { report } from './report';

/** In the order of the help. */
export const COMMANDS: readonly Command[] = [report, leaks, folded, info, events];
