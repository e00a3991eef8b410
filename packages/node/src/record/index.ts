export {
  checkRecordOptions,
  type ProcessTarget,
  type RecordProgress,
  type TargetOptions,
} from './options';
export { recordTarget } from './record';
export { saveRecording } from './save';
