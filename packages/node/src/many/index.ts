export { readProfiles } from './read-profiles';
