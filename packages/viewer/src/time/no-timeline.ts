import { inputsOf, type Profile, whyNoOrder } from '@ljprof/profile';
import { html } from '../widgets/dom';

/** Nobody looks for a timeline in one folded text. */
export function whyNoTimeline(profile: Profile): HTMLElement | undefined {
  const inputs = inputsOf(profile);
  if (inputs.length <= 1 && inputs[0]?.format !== 'dump') return undefined;
  const peak = profile.values.peak_space
    ? " Its peak adds up each recording's own, and so is an upper bound."
    : '';
  return html('p', { class: 'hint no-timeline' }, `No timeline: ${whyNoOrder(profile)}.${peak}`);
}
