// The package's own declarations load Node's, which would then pass the check of the code for browsers.
export function getBOMEncoding(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' | null;
