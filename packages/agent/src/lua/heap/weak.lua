-- The metatables of the walk's own tables, which must keep none of the program's objects alive.

return { KEYS = { __mode = 'k' }, VALUES = { __mode = 'v' } }
