import type { Profile } from './profile';
import type { InputInfo } from './provenance';

/** A profile that lists no inputs is of its dumps alone. */
export function inputsOf({ inputs, dumps }: Profile): readonly InputInfo[] {
  return inputs ?? dumps.map(({ name, complete }) => ({ name, format: 'dump', complete }));
}

/** Whether no input was cut short or damaged. */
export function isComplete(profile: Profile): boolean {
  return [...inputsOf(profile), ...profile.dumps].every(({ complete }) => complete);
}
