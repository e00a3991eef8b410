export { pushProfile } from './push-profile';
export { targetOf } from './target';
export type { PushCredentials, PushOptions, PushResult } from './options';
