#!/usr/bin/env bash
# Rebuilds the fixtures in this folder, and what llvm-symbolizer says of each of their addresses.
# It needs the programs that .ci/install-symbols.sh installs.
set -euo pipefail
cd "$(dirname "$0")"

compile=(-O2 -g -fPIC -fno-exceptions -fno-asynchronous-unwind-tables -fno-ident
  "-fdebug-prefix-map=$PWD=/src")
link=(-shared -nostdlib -Wl,--build-id,--gc-sections,-z,noseparate-code,-z,norelro)

library() { # name, compiler, flags...
  "$2" "${compile[@]}" -ffunction-sections "${link[@]}" "${@:3}" sample.c sample.cpp -o "$1"
}

gcc_flags=(-gno-record-gcc-switches)
library gcc-dwarf2.so gcc "${gcc_flags[@]}" -gdwarf-2
library gcc-dwarf4-32bit.so gcc "${gcc_flags[@]}" -gdwarf-4 -m32
library gcc-dwarf5.so gcc "${gcc_flags[@]}" -gdwarf-5
library clang-dwarf5.so clang -gdwarf-5 -fuse-ld=lld
library clang-big-endian.so clang -gdwarf-4 -fuse-ld=lld --target=aarch64_be-linux-gnu
gcc "${compile[@]}" "${gcc_flags[@]}" -fno-reorder-functions -c sample.c -o gcc-object.o
gcc "${compile[@]}" "${gcc_flags[@]}" -fno-reorder-functions -fno-pic -m32 -c sample.c -o gcc-object-32bit.o
node expect.mjs ./*dwarf*.so clang-big-endian.so ./*.o

# The same code as gcc-dwarf5.so, and so the same answers.
mkdir -p forms
objcopy --compress-debug-sections=zlib gcc-dwarf5.so forms/zlib.so
objcopy --compress-debug-sections=zlib-gnu gcc-dwarf5.so forms/zdebug.so
objcopy --compress-debug-sections=zstd gcc-dwarf5.so forms/zstd.so
objcopy --only-keep-debug gcc-dwarf5.so forms/sample.debug
objcopy --strip-all gcc-dwarf5.so forms/stripped.so
objcopy --strip-debug gcc-dwarf5.so forms/symbols-only.so
objcopy --strip-all -R .note.gnu.build-id --add-gnu-debuglink=forms/sample.debug gcc-dwarf5.so forms/linked.so

# Debug information that ljprof does not read.
library split.so gcc "${gcc_flags[@]}" -gsplit-dwarf
mv split.so forms/
cp gcc-dwarf5.so forms/dwz.so
cp gcc-dwarf5.so other.so
dwz -m shared.debug -M shared.debug forms/dwz.so other.so
rm ./*.dwo other.so shared.debug

# Another build, in which functions have moved.
library forms/rebuilt.so gcc "${gcc_flags[@]}" -falign-functions=64
chmod -x ./*.so forms/*
