-- The hot code that is not compiled is Tarantool's own.
local settings = {limits = {1, 2, 3}, name = 'shop', retries = 3}
while os.clock() < 0.5 do
    for _ = 1, 100 do
        table.deepcopy(settings)
    end
end
os.exit(0)
