// Loads a .cpuprofile as DevTools' Performance panel does, and prints each function's self time
// in microseconds, both by the panel's flame chart and by the profile's own tree, and the chart's boxes.
import { readFileSync } from 'node:fs';
import * as Trace from '@paulirish/trace_engine';

const profile = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const { SamplesIntegrator } = Trace.Helpers.SamplesIntegrator;
const { traceEvents, metadata } = SamplesIntegrator.createFakeTraceFromCpuProfile(profile, 1);
const model = Trace.TraceModel.Model.createWithAllHandlers();
await model.parse(traceEvents, { metadata, isCPUProfile: true });

const { profilesInProcess, entryToNode } = model.parsedTrace().data.Samples;
const threads = [...profilesInProcess.values()].flatMap((inProcess) => [...inProcess.values()]);
const chart = threads
  .flatMap(({ profileCalls }) => profileCalls)
  .map((call) => [call.callFrame.functionName, Math.round(entryToNode.get(call).selfTime)]);
const tree = threads
  .flatMap(({ parsedProfile }) => parsedProfile.nodes())
  .filter(({ parent }) => parent)
  .map(({ functionName, self }) => [functionName, Math.round(self * 1000)]);
const boxes = threads
  .flatMap(({ profileCalls }) => profileCalls)
  .map(({ callFrame, ts, dur }) => [callFrame.functionName, Math.round(ts), Math.round(ts + dur)]);
console.log(JSON.stringify({ chart, tree, boxes }));
