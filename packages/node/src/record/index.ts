export {
  checkRecordOptions,
  type ProcessTarget,
  type RecordProgress,
  type TargetOptions,
} from './options';
export { recordTarget } from './record';
export { stemOf } from './file-stem';
export { saveRecording } from './save';
