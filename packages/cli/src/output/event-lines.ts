// A module of its own, so that only `events` loads and compiles the serializer.
export { blankedEvent, eventLines } from '@ljprof/formats';
