import { textProfile } from '../../../../test/support/text-profile';
import { writeCsv } from './csv';

const csv = (profile) => [...writeCsv(profile, {})].join('');
const named = (name) => ({ ...textProfile('f 1'), frames: [{ kind: 'native', name }] });

test('a row for each function, by self', () => {
  expect(csv(textProfile('main;app.lua:3 5', 'main 2')).split('\r\n')).toEqual([
    '"function","kind","file","line","samples_self","samples_total"',
    '"app.lua:3","lua","app.lua",3,5,5',
    '"main","native",,,2,7',
    '',
  ]);
});

test.each([
  ['=1+1', `"'=1+1"`],
  ['@a.lua:1', `"'@a.lua:1"`],
  ['-2', `"'-2"`],
  [' +1', `"' +1"`],
  ['12:30', `"'12:30"`],
  ['TRUE', `"'TRUE"`],
  ['a;=1', '"a\\x3B=1"'],
  ['f("a", b)', '"f(""a"", b)"'],
  ['./a.lua:1', '"./a.lua:1"'],
])('the name %s stays text', (name, cell) => {
  expect(csv(named(name)).split('\r\n')[1]).toBe(`${cell},"native",,,1,1`);
});

test('text that is not ASCII gets a byte order mark', () => {
  expect(csv(named('сумма'))).toMatch(/^\ufeff"function"/);
});
