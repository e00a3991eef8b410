// A dump to a flame graph, with progress, a time limit and plain errors.
// node examples/flamegraph.mjs [DUMP] [OUTPUT.html]
import { LjprofError, readProfile, writeProfile } from 'ljprof';

const [dump = new URL('shop-cpu.bin.gz', import.meta.url), output = 'flamegraph.html'] =
  process.argv.slice(2);

try {
  const profile = await readProfile(dump, {
    signal: AbortSignal.timeout(60_000),
    onProgress: ({ bytesRead, totalBytes }) => console.error(`${bytesRead} of ${totalBytes} bytes`),
  });
  for (const { message } of profile.warnings) console.error(message);
  await writeProfile(profile, output, { format: 'html' });
  console.log(`Wrote ${output}`);
} catch (error) {
  if (!(error instanceof LjprofError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
