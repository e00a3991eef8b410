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
