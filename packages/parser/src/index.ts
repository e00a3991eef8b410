export { type ErrorCode, LjprofError } from './errors';
export { VM_STATES, type VmState } from './vm-state';
