export { escapeMarkup } from './markup';
export { packProfile, PAGE_DATA_ID, type PageData, pageDataOf, unpackProfile } from './page-data';
export { type PageAssets, pageStart, writePageData } from './page-html';
