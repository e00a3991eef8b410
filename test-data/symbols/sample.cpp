// Tests name this file's lines: add to its end only. It needs no C++ library.
#include "sample.h"

extern volatile unsigned sink;

namespace bank {

template <typename T> struct Account {
  T balance;
  inline __attribute__((always_inline)) void deposit(T amount);
  __attribute__((noinline)) T audit() const;
};

template <typename T> inline void Account<T>::deposit(T amount) {
  sink = balance += mix(amount);
}

template <typename T> T Account<T>::audit() const {
  return balance + sink;
}

namespace {
__attribute__((noinline)) unsigned settle(unsigned amount) {
  Account<unsigned> account{sink};
  account.deposit(amount);
  return account.audit();
}
}  // namespace

unsigned close_day() {
  auto twice = [](unsigned x) __attribute__((noinline)) { return settle(x) + settle(sink); };
  return twice(sink) + 1;
}

}  // namespace bank
