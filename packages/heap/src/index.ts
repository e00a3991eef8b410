export { type HeapGraph, operandOf, operationOf, ROOT } from './graph/graph';
export { KIND_NAMES } from './paths/contents';
export { ROOT_NAMES } from './paths/follow';
export { functionLabel, placeText, shapeText } from './paths/wording';
export { snapshotProfile } from './snapshot-profile';
export { Kind, Operation } from './stream/records';
export { type Snapshot, SnapshotReader } from './stream/snapshot-reader';
