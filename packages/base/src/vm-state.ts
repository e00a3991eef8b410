/** What the VM was doing when a sample was taken. */
export type VmState =
  'INTERP' | 'LFUNC' | 'FFUNC' | 'CFUNC' | 'GC' | 'EXIT' | 'RECORD' | 'OPT' | 'ASM' | 'TRACE';

/** A sample's header byte is its index here. */
export const VM_STATES: readonly VmState[] = [
  'INTERP',
  'LFUNC',
  'FFUNC',
  'CFUNC',
  'GC',
  'EXIT',
  'RECORD',
  'OPT',
  'ASM',
  'TRACE',
];
