// The source of programs that are too large to commit.

/** C with inlined calls two deep, loops, and cold paths that gcc moves to another section. */
function cProgram(functionCount) {
  const functions = Array.from(
    { length: functionCount },
    (_, n) => `
unsigned work_${n}(unsigned x) {
  if (__builtin_expect(x == ${n}u + sink, 0)) fail(fold(x, ${n}));
  for (unsigned i = 0; i < x % ${(n % 13) + 2}; i++)
    x += fold(x + i, ${n});
  return ${n % 3 === 0 || n === 0 ? 'mix(x)' : `work_${n - 1}(x) + 1`};
}`,
  );
  return `volatile unsigned sink;
__attribute__((cold, noinline)) void fail(unsigned x) { sink = x; }
static inline unsigned mix(unsigned x) {
  return (x ^ (x >> 7)) * 2654435761u;
}
static inline unsigned fold(unsigned x, unsigned salt) {
  sink = mix(x + salt);
  return mix(sink);
}
${functions.join('\n')}
int main(int count, char **words) { return work_${functionCount - 1}(count) > 0; }
`;
}

/** C++ in the namespace `space`, with containers, lambdas, virtual calls and exceptions. */
function cppProgram(space, typeCount) {
  const uses = Array.from({ length: typeCount }, (_, n) => `run<${n}>(count)`);
  return `#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>
namespace ${space} {
struct Shape {
  virtual ~Shape() = default;
  virtual long area() const = 0;
};
template <int N> struct Box : Shape {
  std::string label;
  long side;
  explicit Box(long side) : label(std::to_string(side)), side(side) {}
  long area() const override { return side * side + N; }
  bool operator<(const Box &other) const { return side < other.side; }
};
template <int N> static long run(int count) {
  std::vector<Box<N>> boxes;
  std::map<std::string, std::unique_ptr<Box<N>>> byLabel;
  for (int i = 0; i < count; i++) boxes.emplace_back(i * 7919 % 101);
  std::sort(boxes.begin(), boxes.end());
  for (auto &box : boxes) byLabel[box.label] = std::make_unique<Box<N>>(box.side);
  long sum = 0;
  std::function<void(const Shape &)> add = [&](const Shape &shape) { sum += shape.area(); };
  for (auto &entry : byLabel) add(*entry.second);
  if (sum < 0) throw std::range_error("overflow");
  return sum;
}
long entry(int count) { return ${uses.join(' + ')}; }
}
`;
}

module.exports = { cppProgram, cProgram };
