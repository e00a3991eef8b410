// The options that every command which reaches a server has.
import { checkNumber } from '../call/options';

export const PID_OPTION = {
  pid: {
    type: 'number',
    describe: 'A process of this machine, even one that answers nothing',
    coerce: checkNumber('pid', 'a process id', (value) => Number.isInteger(value) && value > 0),
  },
} as const;

export const USER_OPTION = {
  user: {
    type: 'string',
    describe: 'Who logs in to a binary port. The password is LJPROF_PASSWORD, or is asked for',
  },
} as const;
