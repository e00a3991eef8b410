// A module of its own, so that only `events` loads and compiles the serializer.
export { eventLines } from '@ljprof/formats';
