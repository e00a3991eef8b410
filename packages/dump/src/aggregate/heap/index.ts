export { newHeapKernel } from './kernel';
export { INTERNAL_SITE, SiteResolver } from './site-resolver';
