import { codeOf, sortIntoVersions } from './source-text';

test('code is what is left without comments, literals and layout', () => {
  const whole = [
    '#!/bin/lua',
    'local a = f("x -- y") --[=[ b',
    'c ]] ]=] g([[',
    'd',
    "]], 'e\\'')",
  ];
  const blanked = ['', "local  a = f('...')", '  g([[...', '', "]], '...')"];
  expect(codeOf(whole.join('\n'))).toEqual(['', '', 'local a=f()', 'g(', '', ',)']);
  expect(codeOf(blanked.join('\n'))).toEqual(codeOf(whole.join('\n')));
});

const textsOf = (...texts) => sortIntoVersions(texts).map(({ text }) => text);

test('a whole file stands for its excerpts, and a text that differs is another version', () => {
  const whole = 'a() -- first\nb("secret")';
  expect(textsOf("\nb('...')", whole, '\na()')).toEqual([whole, '\na()']);
});

test('an item that one excerpt leaves out is taken from another', () => {
  expect(textsOf('t = {\n_,\nb,\n}', 't = {\na,\n\n}')).toEqual(['t = {\na,\nb,\n}']);
});

test('joining never turns the inside of a comment or a literal into code', () => {
  const texts = ['a() --[[\nsecret\n]] b([[\nsecret]])', '\n\n\n\nc()'];
  expect(textsOf(...texts)).toEqual(['a() \n\n b(""\n)\nc()']);
});
