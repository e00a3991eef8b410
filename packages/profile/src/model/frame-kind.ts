/**
 * - `vm` is the VM's own work, such as `[gc]` and `[internal]`.
 * - `group` is a heading above code: a request, a fiber, or the folder and file of an allocation site.
 */
export type FrameKind = 'lua' | 'builtin' | 'native' | 'trace' | 'vm' | 'group';
