export { foreignFileError, HEAD_SIZE } from './foreign-file';
