-- Runs in MAME: takes each step at its second. A step is text to type, PLAY, LOOK, which saves the screen, or
-- DOWN and RELEASE for a +3's cursor key.
local machine, steps, done = manager.machine, {}, 0
for at, hex in os.getenv("TRIAL_STEPS"):gmatch("(%S+) (%S+)") do
    steps[#steps + 1] = {tonumber(at), (hex:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end))}
end

emu.register_frame_done(function()
    local step = steps[done + 1]
    if not step then
        local file = assert(io.open("outcome", "w"))
        file:write("done")
        file:close()
        machine:exit()
    elseif machine.time:as_double() >= step[1] then
        done = done + 1
        if step[2] == "LOOK" then
            machine.screens:at(1):snapshot(string.format("look%03d.png", done))
        elseif step[2] == "PLAY" then
            machine.cassettes:at(1):play()
        elseif step[2] == "DOWN" or step[2] == "RELEASE" then
            machine.ioport.ports[":PLUS1"].fields["Cursor Down"]:set_value(step[2] == "DOWN" and 1 or 0)
        else
            machine.natkeyboard:post(step[2])
        end
    end
end)
