export { type Address, parseAddress } from './address';
export { capture, type Captured, type CaptureOptions } from './capture';
export { greet } from './greeting';
export { default as AGENT_SOURCE } from './lua/agent.lua';
export { Session } from './session';
export type { Status } from './status';
export { Wire } from './wire';
export type { Login } from './iproto';
