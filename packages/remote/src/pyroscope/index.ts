export { openPusher, pushProfile } from './push-profile';
export type { Pusher } from './pusher';
export { targetOf } from './target';
export type { PushCredentials, PushOptions, PushResult } from './options';
