export { DEFAULT_EVERY, type ProfileWindow, type WatchOptions } from './options';
export { watchProfiles } from './watch-profiles';
