export { emptyMessageOf, nameOf, noticesOf, titleOf } from './heading';
