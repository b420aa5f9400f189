-- Runs in MAME: one trial on a Spectrum or a CPC. emulators.py says what it is told, and what it leaves.
local function told(name) return os.getenv("TRIAL_" .. name) end
local function number(name) return tonumber(told(name)) end
local function from_hex(hex) return (hex:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end)) end

local machine = manager.machine
local cpu, screen, deck = machine.devices[":maincpu"], machine.screens:at(1), machine.cassettes:at(1)
local space = cpu.spaces["program"]
local played_at

local function now() return machine.time:as_double() end

local function save(name, bytes)
    local file = assert(io.open(name, "wb"))
    file:write(bytes)
    file:close()
end

local function next_frame()
    coroutine.yield()
    -- With no remote lead, the tape goes on while the firmware thinks that it stands.
    if played_at and number("REMOTE") == 0 and now() - played_at - deck.position > 0.03 then
        deck:seek(now() - played_at, "set")
    end
end

local function wait_until(time) while now() < time do next_frame() end end

-- The CPC's ROMs may be paged over its memory.
local function memory(first, length)
    if told("MACHINE") == "cpc" then
        return emu.item(machine.devices[":ram"].items["0/m_pointer"]):read_block(first, length)
    end
    return space:read_range(first, first + length - 1, 8)
end

-- Every third line of the picture's middle, which has no border in it.
local function shown()
    local pixels, width, height = screen:pixels()
    local lines = {}
    for line = height // 5, height * 4 // 5, 3 do
        lines[#lines + 1] = pixels:sub(4 * (line * width + width // 5) + 1, 4 * (line * width + width * 4 // 5))
    end
    return table.concat(lines)
end

local function video() return told("MACHINE") == "cpc" and memory(0xC000, 0x4000) or memory(0x4000, 0x1B00) end

local function load_game()
    deck:stop()
    for time, hex in told("STEPS"):gmatch("(%S+) (%S+)") do
        wait_until(tonumber(time))
        if from_hex(hex) == "PLAY" then
            deck:play()
            played_at = now()
        else
            machine.natkeyboard:post(from_hex(hex))
        end
    end
    local second, deadline = 0, number("DEADLINE")
    while now() < deadline do
        if now() >= number("BEGUN") + second then
            save("screen" .. second, shown())
            save("video" .. second, video())
            second = second + 1
        end
        -- The last thing that the game's file does is to expand the end of the pack.
        if memory(number("TAIL_AT"), #told("TAIL") // 2) == from_hex(told("TAIL")) then
            save("memory", memory(0, 0x10000))
            played_at = nil
            deck:stop()
            return true
        end
        next_frame()
    end
end

local function press(key, seconds)
    machine.natkeyboard:post(key)
    wait_until(now() + seconds)
    while machine.natkeyboard.is_posting do next_frame() end
end

-- The player in turn is in the last year, and the stack holds a return into on_won.
local function has_won()
    local function word(address) return (string.unpack("<I2", memory(address, 2))) end
    if memory(word(number("ME")), 1):byte() ~= number("LAST_YEAR") then return false end
    local top = number("STACK")
    for address = top - 2, math.max(cpu.state["SP"].value, top - 64), -1 do
        if word(address) > number("ON_WON") and word(address) < number("AFTER_ON_WON") then return true end
    end
end

-- The melody is on the third channel. While a person is awaited the picture stands still, unless the music's interrupt
-- has upset the change of mode.
local function listen()
    local registers, notes = emu.item(machine.devices[":ay"].items["0/m_regs"]), {}
    local still, flickers = screen:pixels(), 0
    for frame = 1, 1000 do
        notes[frame] = registers:read(10) > 0 and registers:read(4) or 0
        if screen:pixels() ~= still then flickers = flickers + 1 end
        next_frame()
    end
    save("notes", table.concat(notes, " "))
    return flickers
end

local function trial()
    if not load_game() then return "lost" end
    wait_until(now() + 5)
    for key in from_hex(told("SET_UP")):gmatch(".") do press(key, 3) end
    if memory(number("PLAYER_COUNT"), 1):byte() ~= number("PLAYERS") then return "deaf" end
    wait_until(now() + 5)
    local flickers = told("MACHINE") == "cpc" and listen() or 0
    if flickers > 0 and number("WATCHES") == 0 then return "the picture flickered in " .. flickers .. " frames" end
    if number("GAME_SECONDS") == 0 then return "started" end
    local deadline = now() + number("GAME_SECONDS")
    local began, turns, player = now(), 0, memory(number("ME"), 2)
    machine.video.frameskip = 10
    while now() < deadline do
        for key in from_hex(told("KEYS")):gmatch(".") do
            if number("WATCHES") == 1 then wait_until(now() + 0.2) else press(key, 0.2) end
            if player ~= memory(number("ME"), 2) then
                turns, player = turns + 1, memory(number("ME"), 2)
                save("turns", turns .. " " .. now() - began)
            end
            if has_won() then
                machine.video.frameskip = 0
                wait_until(now() + 4)
                if has_won() then return "won" end
            end
        end
    end
    return "unfinished"
end

local running = coroutine.create(trial)
emu.register_frame_done(function()
    if coroutine.status(running) == "dead" then return end
    local _, outcome = coroutine.resume(running)
    if outcome then
        screen:snapshot("end.png")
        save("outcome", outcome .. " " .. now())
        machine:exit()
    end
end)
