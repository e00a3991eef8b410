import { metricsOf } from '../../model/metrics';
import type { Profile } from '../../model/profile';
import { reorder } from './reorder';
import { Restacker, type RestackPlan } from './restacker';

/**
 * A profile with its rows on other stacks. It keeps every column, the order and all that the
 * profile says of itself. Frames keep their indices, so whatever refers to one stays right.
 */
export function restack(profile: Profile, plan: RestackPlan): Profile {
  const restacker = new Restacker([...profile.frames], metricsOf(profile));
  const map = restacker.add(profile, plan);
  const { order } = profile;
  return { ...profile, ...restacker.finish(), ...(order && { order: reorder(order, map) }) };
}
