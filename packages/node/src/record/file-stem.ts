import { basename } from 'node:path';
import type { Address } from '@ljprof/remote';
import type { ProcessTarget } from './options';

/** Tarantool 3 calls every console `tarantool.control`, in a folder that is named after its instance. */
export function stemOf(target: Address | ProcessTarget): string {
  const label =
    'label' in target ? target.label : 'pid' in target ? `pid-${target.pid}` : target.command[0];
  const name = basename(label.replace(/\/tarantool\.(control|iproto)$/, ''));
  const stem = name.replace(/\.(control|iproto|sock(et)?)$/, '').replace(/[^\w.-]+/g, '-');
  return stem.replace(/^[.-]+/, '').slice(0, 100) || 'tarantool';
}
