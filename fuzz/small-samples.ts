export const SOURCE = `local function handle(request)
  return string.rep(request, 2)
end
handle('x')
`;

/** Every kind of line that the agent writes. */
export const SAMPLES = `ljprof samples 1
start 1790000000000
interval 10
server Tarantool 3.2.1
instance storage%201
chunk 1 @app.lua
function 1 1 1
function 2 1 0
builtin 3 string.rep
chunk 2 return function() end%0A
function 4 2 1
fiber 1 main
fiber 2 pool%FF
sample 10 1 10000 0 N 1 0 2 1 2
sample 20 1 9000 1000 I 1 1 2 3 1 2
sample 55 3 30000 0 C 2 0 1 4 0 2
sample 70 1 100 9000 O
sample 80 1 10000 0 G 1 0 4 2
sample 90 1 10000 0 J 1 1 2 1 2
end 100
`;

/** The lines about stalls and waits, in a recording that has dropped its first 20 s. */
export const CLOCK_SAMPLES = `ljprof samples 2
engine sampler
start 1790000000000
interval 10
server Tarantool 3.2.1
waiting sampled
until 100
cut 20000 1790000020000
chunk 1 @app.lua
function 1 1 1 2
builtin 2 channel:put
request 3 [call] handle
marker 4 [blocked]
fiber 1 main
fiber 2 worker
stack 1 1 2 1 3
stack 2 2 2 1
stack 3 0 4
waits 20100 1:700.0:7
sample 20110 2 20000 0 20090.0 I 1 1 3
sample 20150 0 0 0 20090.0 C 1 4 1 3
sample 20200 0 0 0 20090.0 C 1 4 1 3
stall 20090.0 20205.0
waits 20300 1:1400.0:1 2:200.0:1
waited 20300 2:2.0:2
cut 20400 1790000020400
off 20400.0 60.0 3
stall 20400.0 20465.0
sample 20900 1 10000 0 20830.0 I 2 1
still 2:200.0:200
running 2
stopped stall
end 21000
`;

/** Every kind of line of version 2. */
export const SAMPLES_2 = `ljprof samples 2
engine sampler
start 1790000000000
interval 10
server Tarantool 3.3.0
fallback none%21
chunk 1 @app.lua
function 1 1 1 2
function 2 1 0 4
builtin 3 string.rep
marker 4 [gc]
request 5 [call] handle
symbol 7f0000001000 tarantool _ZL14tx_process_sqlP4cmsg
symbol 400000 my%20lib.so gc_step
native 6 7f0000001234
native 7 400010
request 8 [sql]
marker 9 [blocked]
fiber 1 main
sample 10 1 10000 0 2.5 N 1 1 2 5
sample 20 2 20000 0 2.5 G 1 7 0 4 3 1 2 5
sample 30 1 10000 0 - C 0 6 8
sample 40 0 0 0 35.0 C 1 9 3 1 2
thread 1500 wal
thread 500 wal
pauses 3 40 90
errors 2 first%0A
stopped time
end 50
`;

/** The lines that tell of the compiler and the collector. */
export const JIT_SAMPLES = `ljprof samples 2
engine sampler
start 1790000000000
interval 10
jit on flushes
chunk 1 @app.lua
function 1 1 1 2
function 2 1 0 4
function 3 1 1 3
chunk 2 return 1
function 4 2 0 1
marker 5 [gc]
marker 6 [finalizer]
builtin 7 collectgarbage
request 8 [call] handle
sample 100 10 100000 0 - I 0 1 2 8
sample 200 10 100000 0 - I 0 3 6 2
sample 300 10 100000 0 - G 0 5 1 2 8
sample 400 10 100000 0 - G 0 5 7 2
sample 410 1 10000 0 - J 0 4 1 2
blocker 1 3 inferred closure
blocker 3 3 recorded abort trace%20too%20long
blocker 2 1 recorded stitch string.gsub
blocker 2 0 inferred none
flush 405 1000 maxtrace 1000
traces 4 900
traces 1 100
flush 415 10 other 0
end 420
`;
