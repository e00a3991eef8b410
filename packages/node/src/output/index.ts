export { FORMATS } from './output-formats';
export { batched, type Pieces } from './pieces';
export { writeToFile } from './to-file';
export { writeToStandardOutput } from './to-stream';
export { formatProfile, type WriteOptions } from './write-profile';
export { viewerPage } from './page';
export { shareable } from './shareable';
