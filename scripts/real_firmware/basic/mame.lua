-- Runs in MAME: gives each line of the file `typed` to a CPC or a 128K Spectrum as line 10.
-- For each it writes a line to `answers`: the stored program, a comma, and what LIST printed, both in hexadecimal.
local machine = manager.machine
local answers = assert(io.open("answers", "w"))
local function hex(bytes) return (bytes:gsub(".", function(byte) return ("%02x"):format(byte:byte()) end)) end
local function frames(count) for _ = 1, count do coroutine.yield() end end

-- The line editor's entry in the jump block is pointed at a routine that waits for our next line,
-- and TXT OUTPUT at one that keeps what is printed.
local function cpc()
    local ram = emu.item(machine.devices[":ram"].items["0/m_pointer"])
    local function poke(at, bytes) for i = 1, #bytes do ram:write(at + i - 1, bytes:byte(i)) end end
    local function word(at) return (string.unpack("<I2", ram:read_block(at, 2))) end
    local WAITING, NEXT_OUT, LINE, OUT = 0x8080, 0x8082, 0x8100, 0x8200
    local function enter(line)
        poke(LINE, line .. "\0")
        poke(NEXT_OUT, string.pack("<I2", OUT))
        poke(WAITING, "\0")
        repeat frames(1) until ram:read(WAITING) == 1
        return ram:read_block(OUT, word(NEXT_OUT) - OUT)
    end
    frames(150)
    poke(0x8000, "\xc5\xd5\xe5\xeb\x21\x80\x80\x36\x01\x7e\xb7\x20\xfc\x21\x00\x81\x01\x00\x01\xed\xb0\xe1\xd1\xc1\x37\xc9")
    poke(0x8040, "\xe5\x2a\x82\x80\x77\x23\x22\x82\x80\xe1\xc9")
    poke(NEXT_OUT, string.pack("<I2", OUT))
    poke(machine.system.name == "cpc464" and 0xBD3A or 0xBD5E, "\xc3\x00\x80")
    poke(0xBB5A, "\xc3\x40\x80")
    machine.natkeyboard:post("\n")
    repeat frames(1) until ram:read(WAITING) == 1
    for line in io.lines("typed") do
        enter("10")
        enter("10 " .. line)
        answers:write(hex(ram:read_block(0x170, word(0x170) + 2)), ",", hex(enter("LIST")), "\n")
    end
end

-- Keys go into LAST_K. The machine is started afresh for each line, as one that is refused stays in the editor.
local function spectrum()
    local space = machine.devices[":maincpu"].spaces["program"]
    local LAST_K, FLAGS, VARS, PROG, NEW_KEY = 23560, 23611, 23627, 23635, 0x20
    local function press(keys)
        for key in keys:gmatch(".") do
            space:write_u8(LAST_K, key:byte())
            space:write_u8(FLAGS, space:read_u8(FLAGS) | NEW_KEY)
            repeat frames(1) until space:read_u8(FLAGS) & NEW_KEY == 0
        end
    end
    for line in io.lines("typed") do
        frames(120)
        press("\n\r")
        frames(30)
        press("10 " .. line .. "\r ")
        frames(10)
        local first, last = space:read_u16(PROG), space:read_u16(VARS) - 1
        answers:write(last > first and hex(space:read_range(first, last, 8)) or "", ",\n")
        machine.devices[":maincpu"].state["PC"].value = 0
        machine.devices[":maincpu"].spaces["io"]:write_u8(0x7FFD, 0)
    end
end

local running = coroutine.create(machine.system.name == "spec128" and spectrum or cpc)
emu.register_frame_done(function()
    if coroutine.status(running) == "dead" then return end
    local _, failure = coroutine.resume(running)
    if failure then print(failure) end
    if coroutine.status(running) == "dead" then
        answers:close()
        machine:exit()
    end
end)
