-- Tug of war in LÖVE. Its arguments are the relay's address, and any lag to add in milliseconds.

local ffi = require("ffi")
local tickwire = require("tickwire")
local lib = tickwire.lib

ffi.cdef("typedef struct { int32_t rope; uint32_t wins[2]; } Tug;")

local game = ffi.new("TwGame", {
    state_size = ffi.sizeof("Tug"),
    fields = tickwire.callback(function(state, value)
        local tug = ffi.cast("Tug *", state)
        lib.tw_field(value, "rope", lib.TW_I32, ffi.cast("char *", state) + ffi.offsetof("Tug", "rope"))
        lib.tw_array(value, "wins", lib.TW_U32, tug.wins, 2)
    end),
    step = tickwire.callback(function(state, step)
        local tug, pull = ffi.cast("Tug *", state), ffi.new("uint8_t[1]")
        local rope = tug.rope
        for index = 0, tonumber(step.event_count) - 1 do
            local event = step.events[index]
            if event.kind == lib.TW_DO and lib.tw_field(event.command, nil, lib.TW_U8, pull) then
                rope = rope + math.min(pull[0], 3) * (event.seat % 2 * 2 - 1)
            end
        end
        if math.abs(rope) >= 10 then
            local team = rope > 0 and 1 or 0
            tug.wins[team], rope = math.min(tug.wins[team] + 1, 0xffffffff), 0
        end
        tug.rope = rope
    end),
})

local COLOURS = { [0] = { 0.35, 0.85, 0.64 }, { 0.97, 0.46, 0.56 } }
local connection, sight, knot

function love.load(arguments)
    local address, lag = arguments[1] or "localhost", tonumber(arguments[2]) or 0
    local options = ffi.new("TwOptions", { address = address, lag_ms = lag })
    local place = ffi.new("TwConnection *[1]")
    -- A struct keeps no Lua string alive, so the name is set just before the library copies it.
    game.name = "tug"
    tickwire.check(lib.tw_connect(game, options, place))
    connection, knot = place[0], 0
    tickwire.check(lib.tw_sit(connection, 0, "love"))
    love.window.setMode(640, 360)
    love.window.setTitle("Tug of war")
    love.graphics.setBackgroundColor(0.04, 0.06, 0.09)
    love.graphics.setNewFont(18)
end

function love.keypressed(key)
    if key == "space" then
        lib.tw_field(lib.tw_draft(connection), nil, lib.TW_U8, ffi.new("uint8_t[1]", 3))
        lib.tw_send(connection, 0, false)
    elseif key == "escape" then
        love.event.quit()
    end
end

function love.update(seconds)
    sight = tickwire.update(connection)
    if sight.predicted.after ~= nil then
        knot = knot + (ffi.cast("Tug *", sight.predicted.after).rope - knot) * math.min(seconds * 15, 1)
    end
end

function love.draw()
    local graphics = love.graphics
    graphics.setColor(0.91, 0.93, 0.96)
    if sight.status == lib.TW_FAILED or sight.predicted.after == nil then
        local words = sight.failure ~= nil and ffi.string(sight.failure) or "Connecting"
        return graphics.printf(words, 20, 160, 600, "center")
    end
    local tug = ffi.cast("Tug *", sight.confirmed.after)
    graphics.printf(("%d : %d"):format(tug.wins[0], tug.wins[1]), 0, 30, 640, "center")
    graphics.printf(("Space pulls. The round trip is %d ms."):format(sight.round_trip_ms), 0, 315, 640, "center")
    graphics.rectangle("fill", 60, 147, 520, 6, 3)
    graphics.circle("fill", 320 + knot * 20, 150, 14)
    for index = 0, tonumber(sight.player_count) - 1 do
        local player = sight.players[index]
        local x, name = player.seat % 2 * 400 + 120, ffi.string(player.name)
        graphics.setColor(COLOURS[player.seat % 2])
        graphics.rectangle("fill", x - 2, 120, 4, 60)
        name = player.seat == sight.seats[0] and name .. " (you)" or name
        graphics.printf(name, x - 100, 195 + math.floor(player.seat / 2) * 24, 200, "center")
    end
end

function love.quit()
    tickwire.disconnect(connection)
end
