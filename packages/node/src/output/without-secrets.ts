export { withoutSecrets } from '@ljprof/symbolizer';
