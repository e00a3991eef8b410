export { checkRecordOptions, type ProcessTarget, type RecordProgress } from './options';
export { recordTarget, type TargetOptions } from './record';
export { saveRecording } from './save';
