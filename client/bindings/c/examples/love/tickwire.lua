-- Tickwire's C library through LuaJIT's FFI. Keep tickwire.h beside this file.

local ffi = require("ffi")

-- The FFI has no preprocessor, and the header needs none.
local header = assert(love.filesystem.read("tickwire.h"), "copy tickwire.h beside main.lua")
ffi.cdef((header:gsub("#ifdef __cplusplus.-#endif[^\n]*", ""):gsub("\n#[^\n]*", "")))
local lib = ffi.load("tickwire")

local tickwire = { lib = lib }

-- Raises the error that a function of the library has returned, if it has.
function tickwire.check(why)
    if why ~= nil then
        error(ffi.string(why), 2)
    end
end

-- A Lua error must not pass through the library, so it becomes the callback's result.
local last_error
function tickwire.callback(work)
    return function(_, ...)
        local is_sound, why = pcall(work, ...)
        if not is_sound then
            last_error = tostring(why)
            return last_error
        end
        return nil
    end
end

-- These call back into Lua, which compiled code must not do.
function tickwire.update(connection)
    local sight = lib.tw_update(connection)
    return sight
end

function tickwire.disconnect(connection)
    lib.tw_disconnect(connection)
end

jit.off(tickwire.update)
jit.off(tickwire.disconnect)

return tickwire
