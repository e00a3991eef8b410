import { LjprofError } from '@ljprof/base';
import type { Profile } from '../model/profile';
import { NO_STACK } from '../model/stack-builder';
import { restack } from './restack/restack';

const RECORDED_BY = {
  fiber: 'the default mode of `ljprof record`',
  instance: '`ljprof record`',
};

/** A profile whose stacks each hang from a group that is named by a label of their row. */
export function rootAtLabel(profile: Profile, label: 'fiber' | 'instance'): Profile {
  const { stack, [label]: names } = profile.rows;
  if (names === undefined && stack.length > 0) {
    const message = `cannot group by ${label}: only what ${RECORDED_BY[label]} writes names the ${label}s`;
    throw new LjprofError('bad-option', message);
  }
  return restack(profile, {
    place(row, make) {
      const root = make.frame({ kind: 'group', name: names?.[row] || `[no ${label}]` });
      return make.copy(stack[row], make.child(NO_STACK, root));
    },
  });
}
