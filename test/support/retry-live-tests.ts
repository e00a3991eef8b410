// What a recording of a live process holds is a matter of chance, and of the machine's load. So such a test gets
// two more tries, and each failure is still printed.
if (expect.getState().testPath.includes('/test/record/'))
  jest.retryTimes(2, { logErrorsBeforeRetry: true });
