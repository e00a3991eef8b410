export { type Address, parseAddress } from './address';
export { capture, type Captured, type CaptureOptions, DEFAULT_MAX_SIZE } from './capture';
export { greet, NoGreeting } from './greeting';
export { LoginRefused, recordFailure } from './failure';
export { Session } from './session';
export type { Status } from './status';
export { type StreamOptions, type StreamPiece, streamSamples } from './stream';
export { Wire } from './wire';
export type { Login } from './iproto';
