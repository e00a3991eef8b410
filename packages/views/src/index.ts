export * from './graph';
export * from './labels';
export * from './notices';
export * from './page';
export type { WriterOptions } from './options';
export * from './leaks';
export * from './facts';
