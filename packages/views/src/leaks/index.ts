export { doubtTexts, tooShortText } from './doubts';
export { resample } from './resample';
export { howFoundText, leakVerdict, scopeText } from './verdict';
export { suspectSentences, suspectTitle, trendText } from './wording';
