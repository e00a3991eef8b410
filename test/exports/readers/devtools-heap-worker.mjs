// The worker of DevTools' Memory panel, with the one function that it needs and Node 20 lacks.
Promise.withResolvers ??= () => {
  const resolvers = {};
  resolvers.promise = new Promise((resolve, reject) =>
    Object.assign(resolvers, { resolve, reject }),
  );
  return resolvers;
};
await import('../node_modules/chrome-devtools-mcp/out/Default/gen/src/third_party/devtools-heap-snapshot-worker.js');
