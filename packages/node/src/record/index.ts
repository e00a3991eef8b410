export { checkRecordOptions, type RecordProgress } from './options';
export { recordServer, type ServerOptions } from './record-server';
