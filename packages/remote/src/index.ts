export * from './pyroscope';
export * from './tarantool';
