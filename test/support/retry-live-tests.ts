// What a recording of a live process holds is a matter of chance, and of the machine's load. So such a test gets
// two more tries, and each failure is still printed. A shared host is overloaded for tens of seconds at a time.
if (expect.getState().testPath.includes('/test/record/'))
  jest.retryTimes(2, { logErrorsBeforeRetry: true, waitBeforeRetry: 20_000 });
