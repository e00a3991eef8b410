/* Tests name this file's lines: add to its end only. It needs no C library. */
#include "sample.h"

volatile unsigned sink;

static inline __attribute__((always_inline)) void publish(unsigned x) {
  sink = x;
}

static inline __attribute__((always_inline)) void step(unsigned x) {
  publish(mix(x));
}

static __attribute__((noinline)) void hidden(unsigned rounds) {
  for (unsigned i = 0; i < rounds; i++) step(i + sink);
}

void exported(unsigned rounds) {
  hidden(rounds + 1);
  hidden(sink);
  sink = 0;
}

/* In a section of its own, so that the unit needs a list of ranges. */
__attribute__((cold)) void rare(void) {
  step(sink);
}

/* The linker drops it, and leaves its debug information behind. */
__attribute__((visibility("hidden"))) void dropped(void) {
  step(sink + 1);
}
