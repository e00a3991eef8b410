import { readFileSync } from 'node:fs';
import { Demangler } from './demangler';

const loadWasm = () => readFileSync(require.resolve('gecko-profiler-demangle/index_bg.wasm'));
const demangler = new Demangler(loadWasm);

test.each([
  ['_ZN6ledger4TreeILi9EE4walkEml', 'ledger::Tree<9>::walk'],
  ['_ZL16fiber_cxx_invokePFiP13__va_list_tagES0_', 'fiber_cxx_invoke'],
  ['_ZL3fooi.part.0.cold', 'foo'],
  ['_ZN12_GLOBAL__N_11fEv', '(anonymous namespace)::f'],
  ['_ZZ3runiENKUliE_clEi', 'run::{lambda(int)#1}::operator()'],
  ['_ZNSt8functionIFviEE4swapERS1_', 'std::function<void (int)>::swap'],
  ['_ZSt4moveIRiEONSt16remove_referenceIT_E4typeEOS2_', 'std::move<int&>'],
  [
    '_ZNSt6vectorIPKcSaIS1_EED2Ev',
    'std::vector<char const*, std::allocator<char const*> >::~vector',
  ],
  ['_ZN1a1BC4Ev', 'a::B::B'],
  ['_ZN1AILb1ELin3ELj2EE1fEv', 'A<true, -3, (unsigned int)2>::f'],
  ['_Z1fIJilEEvDpT_', 'f<int, long>'],
  ['_ZStlsIcEvT_', 'std::operator<< <char>'],
  ['_ZN1AIFvvEE1fEv', 'A<void ()>::f'],
  ['_ZNKR1A1fEv', 'A::f'],
  ['_ZN1AltERKS_', 'A::operator<'],
  ['_ZN1AptEv', 'A::operator->'],
  ['_ZN1ArsEi', 'A::operator>>'],
  ['_ZN1AcviEv', 'A::operator int'],
  ['_Z1fB5cxx11v', 'f'],
  ['_ZThn8_N1A1fEv', 'A::f [thunk]'],
  ['_ZTv0_n24_N1AD1Ev', 'A::~A [thunk]'],
  ['_Znwm@@GLIBCXX_3.4', 'operator new'],
  ['_ZN3std2rt10lang_start17h0123456789abcdefE', 'std::rt::lang_start'],
  ['_RNvCs1234_7mycrate3foo', 'mycrate::foo'],
  ['memcpy@GLIBC_2.2.5', 'memcpy'],
  ['lj_err_throw.cold', 'lj_err_throw.cold'],
  ['_Zbad', '_Zbad'],
  ['_Reset', '_Reset'],
])('%s is %s', (symbol, name) => {
  expect(demangler.nameOf(symbol)).toBe(name);
});

test('the module is not loaded for plain names', () => {
  const load = jest.fn(loadWasm);
  expect(new Demangler(load).nameOf('_start')).toBe('_start');
  expect(load).not.toHaveBeenCalled();
});

test('names stay mangled where WebAssembly cannot start', () => {
  expect(new Demangler(() => new Uint8Array(9)).nameOf('_ZN1AcviEv')).toBe('_ZN1AcviEv');
});

test('a name that would demangle to terabytes stays as it is', () => {
  const doublings = Array.from({ length: 35 }, (_, n) => `S${(n + 1).toString(36).toUpperCase()}_`);
  const symbol = `_Z1fI1AIiiE${doublings.map((last) => `S0_I${last}${last}E`).join('')}Evv`;
  expect(demangler.nameOf(symbol)).toBe(symbol);
  expect(demangler.nameOf('_ZN1BcviEv')).toBe('B::operator int');
});
