import nodeModule from 'node:module';

// From Node 22 on, this keeps the compiled form of all that is loaded after it.
(nodeModule as { enableCompileCache?(): void }).enableCompileCache?.();

void Promise.all([import('./call/exit'), import('./call/main')]).then(([{ runToExit }, { main }]) =>
  runToExit(() => main(process.argv.slice(2))),
);
