/* Inlined from a header, so that a chain of calls spans files. */
static inline __attribute__((always_inline)) unsigned mix(unsigned x) {
  return (x ^ (x >> 7)) * 2654435761u;
}
