export * from '../shared';
