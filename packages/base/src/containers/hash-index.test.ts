import fc from 'fast-check';
import { HashIndex, hashOfText } from './hash-index';
import { Numbering } from './numbering';

test.each([
  ['good', hashOfText],
  ['colliding', (text) => text.length],
])('it numbers as a map does, with %s hashes', (_, hashOf) => {
  const holds = (texts) => {
    const [index, model] = [new HashIndex(), new Numbering()];
    const numbers = texts.map((text) => model.of(text));
    const numberOf = (text) => index.intern(hashOf(text), (known) => model.values[known] === text);
    expect(texts.map(numberOf)).toEqual(numbers);
  };
  const texts = fc.array(fc.nat(999).map(String), { maxLength: 1500, size: 'max' });
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 20 });
});
