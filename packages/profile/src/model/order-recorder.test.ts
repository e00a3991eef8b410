import fc from 'fast-check';
import { amountsOf, positionAt } from './order';
import { OrderRecorder } from './order-recorder';

const orderOf = (keys, limit) => {
  const recorder = new OrderRecorder(limit);
  for (const key of keys) recorder.add(key);
  return recorder.finish((key) => key);
};

test('within its limit it keeps each sample in its place', () => {
  const order = orderOf([2, 2, 0, 1], 4);
  expect(order).toMatchObject({ axis: 'samples', length: 4, from: 0, to: 4, resolution: 0 });
  expect([...order.row]).toEqual([2, 2, 0, 1]);
  expect([...order.position]).toEqual([0, 1, 2, 3]);
});

test('samples that come in batches give the same order, and need no other column', () => {
  const holds = (batches) => {
    const recorder = new OrderRecorder(64);
    for (const keys of batches) recorder.addSamples(Int32Array.from(keys));
    const order = recorder.finish((key) => key);
    expect('position' in order || 'values' in order).toBe(order.length > 64);
    expect({
      ...order,
      position: Float64Array.from(order.row, (_, entry) => positionAt(order, entry)),
      values: { samples: amountsOf(order) },
    }).toEqual(orderOf(batches.flat(), 64));
  };
  const batches = fc.array(fc.array(fc.nat(5), { minLength: 1, maxLength: 30 }), { minLength: 1 });
  fc.assert(fc.property(batches, holds), { seed: 1, numRuns: 50 });
});

test('past its limit it keeps the true count of each row in each slice', () => {
  const keys = fc.array(fc.nat(5), { minLength: 65, maxLength: 2000, size: 'max' });
  const holds = (all) => {
    const { row, position, values, resolution } = orderOf(all, 64);
    expect(resolution).toBeGreaterThan(0);
    expect(row.length).toBeLessThanOrEqual(64);
    expect([...position]).toEqual([...position].sort((a, b) => a - b));
    expect(values.samples.reduce((a, b) => a + b)).toBe(all.length);
    row.forEach((key, entry) => {
      const slice = all.slice(position[entry], position[entry] + resolution);
      expect(values.samples[entry]).toBe(slice.filter((each) => each === key).length);
    });
  };
  fc.assert(fc.property(keys, holds), { seed: 1, numRuns: 50 });
});
