export { escapeMarkup } from './markup';
export {
  PAGE_DATA_ID,
  type PageData,
  pageDataInSteps,
  pageDataOf,
  unpackProfile,
  withProfiles,
} from './page-data';
export { type OpenerAssets, openerPage, type PageAssets, writePageData } from './page-html';
export { PAUSE } from './steps';
