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
  ['_Z9cut', '_Z9cut'],
  ['_ZN1a1bI', '_ZN1a1bI'],
  ['_Reset', '_Reset'],
])('%s is %s', (symbol, name) => {
  expect(demangler.nameOf(symbol)).toBe(name);
});

test.each([
  ['_start', '_start'],
  ['_ZL15tx_process_callP4cmsg', 'tx_process_call'],
  [
    '_ZN11NS_USE_HINTL17memtx_tree_deleteEPNS_10memtx_treeE.isra.0',
    'NS_USE_HINT::memtx_tree_delete',
  ],
  ['_Z18memtx_tuple_deleteI10SmallAllocEvP12tuple_formatP5tuple', 'memtx_tuple_delete<SmallAlloc>'],
  ['_Z8key_hintIL10field_type1ELb0ELb1EEmPKcjP7key_def', 'key_hint<(field_type)1, false, true>'],
  [
    '_ZN12_GLOBAL__N_19TupleHashILi2EJLi1ELi3EEE4hashEP5tuple',
    '(anonymous namespace)::TupleHash<2, 1, 3>::hash',
  ],
])('the module is not loaded for %s', (symbol, name) => {
  const load = jest.fn(loadWasm);
  expect(new Demangler(load).nameOf(symbol)).toBe(name);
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
