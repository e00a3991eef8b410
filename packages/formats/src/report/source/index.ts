export { sourceListing } from './listing';
