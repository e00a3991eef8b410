export { resample } from './resample';
export { howToTellText, leakVerdict, likelyCallerText, tooShortText, trendText } from './wording';
