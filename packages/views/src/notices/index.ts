export { axisName, positionText, resolutionText } from './axis';
export { diffVerdict } from './diff-verdict';
export { emptyMessageOf, mergedInputs, nameOf, titleOf } from './heading';
export { graphNotices, listNotices, type Notice, type NoticeKind, noticesOf } from './notices';
