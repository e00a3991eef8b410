-- Remembers what is known of addresses in a module's code. A recording without an end would come to have them all, so
-- a cache that is full starts again.

local MOST_ADDRESSES = 20000

-- `find` takes a module, an address and any further argument, and may give nil.
return function(find)
    local by_module, count = {}, 0
    return function(module, address, argument)
        local known = by_module[module] and by_module[module][address]
        if known == nil then
            if count == MOST_ADDRESSES then
                by_module, count = {}, 0
            end
            known = find(module, address, argument) or false
            by_module[module] = by_module[module] or {}
            by_module[module][address], count = known, count + 1
        end
        return known or nil
    end
end
