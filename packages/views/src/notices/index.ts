export { axisName, resolutionText } from './axis';
export { diffVerdict } from './diff-verdict';
export { emptyMessageOf, nameOf, titleOf } from './heading';
export { listNotices, type Notice, type NoticeKind, noticesOf } from './notices';
