import fc from 'fast-check';
import { commonName } from './common-name';

const NAMES = [
  ['_Z1fv', 'f'],
  ['_ZSt4moveIRiEONSt16remove_referenceIT_E4typeEOS2_', 'std::move<int&>'],
  [
    '_ZNSt6vectorIPKcSaIS1_EED2Ev',
    'std::vector<char const*, std::allocator<char const*> >::~vector',
  ],
  ['_ZNSaIcEC1Ev', 'std::allocator<char>::allocator'],
  ['_ZN1a1BC4Ev', 'a::B::B'],
  ['_ZN1AILb1ELin3ELj2EE1fEv', 'A<true, -3, (unsigned int)2>::f'],
  ['_Z1fIJilEEvDpT_', 'f<int, long>'],
  ['_ZStlsIcEvT_', 'std::operator<< <char>'],
  ['_Z1fIN1a1BEPKNS1_1CEEvv', 'f<a::B, a::B::C const*>'],
  ['_ZN1AIFvvEE1fEv', 'A<void ()>::f'],
  ['_ZZ3runiENKUlilE0_clEil', 'run::{lambda(int, long)#2}::operator()'],
];

test.each(NAMES)('%s is %s', (symbol, name) => {
  expect(commonName(symbol)).toBe(name);
});

test.each([
  ['data', '_ZN1a1bE'],
  ['Rust', '_ZN3std2rt10lang_start17h0123456789abcdefE.llvm.1'],
  ['a pointer to a function', '_Z1fIPFvvEEvv'],
  ['an ABI tag', '_ZN1A1fB5cxx11Ev'],
  ['a substitution that is not there', '_Z1fIS5_Evv'],
  ['deep nesting', `_Z1fI${'P'.repeat(100_000)}iEvv`],
])('%s is left to the full demangler', (_, symbol) => {
  expect(commonName(symbol)).toBeUndefined();
});

test('a symbol that is cut or changed has a whole name or none', () => {
  const symbols = fc.constantFrom(...NAMES.map(([symbol]) => symbol));
  const insertions = fc.stringMatching(/^[NEISZLJFPKUlCD_0-9]{0,3}$/);
  fc.assert(
    fc.property(symbols, fc.nat(50), fc.nat(50), insertions, (symbol, end, start, inserted) => {
      const name = commonName(symbol.slice(0, end) + inserted + symbol.slice(start));
      expect(name ?? '').not.toMatch(/undefined|NaN/);
    }),
    { seed: 1, numRuns: 5000 },
  );
});
