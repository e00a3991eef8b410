-- A batch of objects and of the references that they hold. `flush` numbers them, writes their records, and puts the
-- objects that are met for the first time on the stack `pending`.

local bit, ffi = require('bit'), require('ffi')
local new_table = require('table.new')
local layout = require('ljprof.heap.layout')
local stream = require('ljprof.heap.stream')

local abs, floor, max, min = math.abs, math.floor, math.max, math.min
local band, bor, bnot, lshift, rshift = bit.band, bit.bor, bit.bnot, bit.lshift, bit.rshift
local words, store, SLOT, O = layout.words, layout.store, layout.SLOT, stream.operations
local STRING, NOT_AN_OBJECT, OPERATIONS = layout.types.STRING, layout.types.NUMBER, stream.OPERATIONS

local CAPACITY = 1024
-- A lookup in a hash table has branches that the processor cannot foresee, so an array remembers this many pages.
local RECENT_PAGES = 1024
-- No two objects start in the same 16 bytes. So an object's id is its place in a page of 1 MiB, after those of all the
-- pages that were met before, and one bit tells whether it has been seen.
local PAGE_WORDS, IDS_IN_PAGE, MOST_PAGES = 2 ^ 18, 2 ^ 16, 2 ^ 15 - 2 ^ 11 - 1
-- A few tuples can be scattered over an arena of any size, and a page of bits for each would dwarf the Lua heap. So
-- they have no bits, and their addresses are folded into 4 GiB past all real ones. A second number tells the fold.
local FIRST_TUPLE_WORD, TUPLE_WORDS, TUPLE_FOLDS = 2 ^ 46, 2 ^ 30, 2 ^ 10

local function filled(count, value)
    local list = new_table(count, 0)
    for index = 0, count do
        list[index] = value
    end
    return list
end

local function new_bits()
    return ffi.new('int32_t[?]', IDS_IN_PAGE / 32)
end

-- The address that stands for the tuple at this byte, and its fold.
local function tuple_address(byte)
    return FIRST_TUPLE_WORD + floor(byte / 4) % TUPLE_WORDS, floor(byte / 4 / TUPLE_WORDS) % TUPLE_FOLDS
end

-- A step between two ids, as a number that is not negative.
local function zigzag(step)
    return 2 * abs(step) + max(min(step, 0), -1)
end

-- How many numbers a record has.
local WIDTHS = filled(OPERATIONS, 1)
WIDTHS[O.OBJECT], WIDTHS[O.MORE], WIDTHS[O.LOCAL], WIDTHS[O.ROOT], WIDTHS[O.TUPLE] = 3, 3, 2, 2, 3

return function(anchors, pending, output)
    local slots = anchors.slots(CAPACITY)
    local operations, kinds, addresses = filled(CAPACITY, 0), filled(CAPACITY, 0), filled(CAPACITY, 0)
    local firsts, seconds, numbers = filled(CAPACITY, 0), filled(CAPACITY, 0), filled(3 * CAPACITY + 2, 0)
    local last_ids, page_numbers, seen_in_page = filled(OPERATIONS, 0), {}, {}
    local recent_pages, recent_numbers = filled(RECENT_PAGES, -1), filled(RECENT_PAGES, 0)
    local unused_bits, operation_slots = new_bits(), layout.pointer(layout.address_of(operations) + layout.table.array)
    local LENGTH, PADDING = layout.string.length, layout.string.padding
    -- A string also takes a slot in the table that interns it.
    local STRING_BYTES = layout.string.size + 4 * layout.reference

    -- `firsts` and `seconds` are the numbers that follow the id in an entry's record.
    local batch = { count = 0, objects = 0, strings = 0, addresses = addresses, firsts = firsts, seconds = seconds }

    local function add_page(key)
        assert(#seen_in_page < MOST_PAGES, 'the heap is spread over more than 26 GiB')
        local is_of_tuples = key * PAGE_WORDS > FIRST_TUPLE_WORD
        table.insert(seen_in_page, is_of_tuples and unused_bits or new_bits())
        page_numbers[key] = #seen_in_page
        return #seen_in_page
    end

    local function place_of(address)
        local page = floor(address / PAGE_WORDS)
        local line = band(page, RECENT_PAGES - 1)
        if recent_pages[line] ~= page then
            -- A key that is not whole stays out of the table's array.
            recent_pages[line], recent_numbers[line] = page, page_numbers[page + 0.5] or add_page(page + 0.5)
        end
        return recent_numbers[line], rshift(address - page * PAGE_WORDS, 2)
    end

    -- Sets the entry at `index`, which holds its object from now on.
    local function set(index, operation, kind, address)
        -- The interpreter is the faster for a branch.
        if batch.is_compiled or kind ~= 0 then
            store(slots + SLOT * index, kind, address)
        end
        operations[index], kinds[index], addresses[index] = operation, kind, address
    end

    -- With no branch in between, the processor waits for all of these objects at once, and not for each in turn.
    local function prefetch(count)
        local sum = 0
        for index = 1, count do
            local is_object = min(NOT_AN_OBJECT - kinds[index], 1)
            sum = sum + words[is_object * addresses[index] + (1 - is_object) * slots + layout.header]
        end
        return sum
    end

    -- An object of the type `repeated` is written even if it has been seen.
    local function mark(count, pending_slots, top, repeated)
        local written, strings = 0, 0
        for index = 1, count do
            local operation, address = operations[index], addresses[index]
            local page, place = place_of(address)
            local id = page * IDS_IN_PAGE + place
            numbers[written + 1], last_ids[operation] = operation + OPERATIONS * zigzag(id - last_ids[operation]), id
            numbers[written + 2], numbers[written + 3] = firsts[index], seconds[index]
            written = written + WIDTHS[operation]

            local seen, word, kind = seen_in_page[page], rshift(place, 5), kinds[index]
            local mask = lshift(min(NOT_AN_OBJECT - kind, 1), place)
            local is_new = min(abs(band(bnot(seen[word]), mask)), 1)
            if is_new + 1 - min(abs(kind - repeated), 1) > 0 then
                seen[word] = bor(seen[word], mask)
                if kind == STRING then
                    written, strings = written + 1, strings + is_new
                    local length = band(words[address + LENGTH] + 1 + PADDING, bnot(PADDING))
                    numbers[written] = O.STRING + OPERATIONS * (STRING_BYTES + length)
                else
                    top = top + 1
                    store(pending_slots + SLOT * top, kind, address)
                end
            end
        end
        return written, top, strings
    end

    function batch.flush()
        if batch.before_flush then
            batch.before_flush()
        end
        pending.balance()
        prefetch(batch.is_compiled and batch.count or 0)
        local repeated = batch.repeats_strings and STRING or -1
        local written, top, strings = mark(batch.count, pending.slots, pending.top, repeated)
        batch.objects, batch.strings = batch.objects + top - pending.top + strings, batch.strings + strings
        batch.count, pending.top = 0, top
        output.numbers(numbers, written)
    end

    function batch.add(operation, kind, address, first, second)
        if batch.count == CAPACITY then
            batch.flush()
        end
        batch.count = batch.count + 1
        set(batch.count, operation, kind, address)
        firsts[batch.count], seconds[batch.count] = first or 0, second or 0
    end

    -- The record of an object, or with `MORE` its continuation. The references that follow are its own.
    function batch.begin(operation, object, size, detail)
        local kind = layout.type_of(object)
        batch.add(operation, kind, object, kind + OPERATIONS * size, detail)
    end

    -- Copies the objects of some entries, and their operations, to two rows of slots.
    function batch.copy(from, count, to_objects, to_operations)
        layout.copy(to_objects, slots + SLOT * from, SLOT * count)
        layout.copy(to_operations, operation_slots + SLOT * from, SLOT * count)
    end

    function batch.id_of(address)
        local page, place = place_of(address)
        return page * IDS_IN_PAGE + place
    end

    -- The object is not read when it is met.
    function batch.exclude(address)
        local page, place = place_of(address)
        local seen, word = seen_in_page[page], rshift(place, 5)
        seen[word] = bor(seen[word], lshift(1, place))
    end

    -- The same, for an object of the agent's. The reader need not miss it.
    function batch.leave_out(address)
        batch.exclude(address)
        output.fact('leftOut', batch.id_of(address))
    end

    -- Tells the reader that the rest is missing after this value, unless it is read again.
    function batch.report_cut(value)
        output.fact('cutList', value and batch.id_of((layout.address_of(value))))
    end

    -- The object is read again when it is next met.
    function batch.forget(address)
        local page, place = place_of(address)
        local seen, word = seen_in_page[page], rshift(place, 5)
        seen[word] = band(seen[word], bnot(lshift(1, place)))
    end

    -- If the address of this new object has been seen, forgets that, and adds a record to the `count` that wait.
    function batch.pass_on(count, address)
        local page, place = place_of(address)
        local seen, word, mask = seen_in_page[page], rshift(place, 5), lshift(1, place)
        if band(seen[word], mask) == 0 then
            return count
        end
        local id = page * IDS_IN_PAGE + place
        seen[word] = band(seen[word], bnot(mask))
        numbers[count + 1], last_ids[O.END] = O.END + OPERATIONS * (1 + zigzag(id - last_ids[O.END])), id
        return count + 1
    end

    function batch.write_passed(count)
        output.numbers(numbers, count)
    end

    batch.set, batch.tuple_address, batch.operations, batch.kinds = set, tuple_address, operations, kinds
    batch.compiled = { tuple_address, zigzag, place_of, set, prefetch, mark, batch.pass_on }
    return batch
end
