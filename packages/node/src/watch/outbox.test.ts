import { Outbox } from './outbox';

function outboxOf(mostBytes, answer) {
  const [delivered, warnings] = [[], []];
  const outbox = new Outbox({
    trouble: 'cannot store',
    mostBytes,
    warn: ({ message }) => warnings.push(message),
  });
  function add(second) {
    async function deliver() {
      const failure = answer(second);
      if (!failure) delivered.push(second);
      return failure;
    }
    outbox.add({ startTime: 1000 * second, duration: 1000, bytes: 10, deliver });
  }
  return { outbox, add, delivered, warnings };
}

test('a full queue drops its oldest, and says which', async () => {
  let failure = { reason: 'down' };
  const { outbox, add, delivered, warnings } = outboxOf(30, () => failure);
  add(0);
  expect(await outbox.tried()).toBe(false);
  [1, 2, 3].forEach(add);
  failure = undefined;
  await outbox.close();
  expect(delivered).toEqual([1, 2, 3]);
  expect(warnings).toEqual([
    'cannot store: down; trying again',
    'dropped 1 window, from 1970-01-01T00:00:00.000Z to 1970-01-01T00:00:01.000Z: cannot store, and the queue is full',
    'its windows are stored again',
  ]);
});

test('a window that the store refuses holds up no other', async () => {
  const { outbox, add, delivered, warnings } = outboxOf(100, (second) =>
    second === 1 ? { reason: 'too old', isAboutProfile: true } : undefined,
  );
  [0, 1, 2].forEach(add);
  expect(await outbox.tried()).toBe(true);
  expect([delivered, warnings]).toEqual([
    [0, 2],
    [expect.stringMatching(/^dropped 1 window.*too old$/)],
  ]);
});

test('at the end, what a store does not take is dropped, and counted', async () => {
  const { outbox, add, warnings } = outboxOf(100, () => ({ reason: 'down' }));
  [0, 1, 2].forEach(add);
  await outbox.close();
  expect(warnings.at(-1)).toMatch(
    /^dropped 3 windows, from .*00:00:00.000Z to .*00:00:03.000Z: cannot store: down$/,
  );
});
