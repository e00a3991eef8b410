# Compilers and linkers for the forms of debug information, and the symbolizers to compare with.
apt_install binutils clang dwz g++ gcc-multilib libc6-dbg lld llvm
