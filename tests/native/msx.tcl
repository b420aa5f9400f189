# Runs in openMSX. C-BIOS has no BASIC, cassette or drive, so this puts the first file in memory as BLOAD would,
# answers the loader's tape and disk calls from files, and then presses keys until someone has won.
set throttle off
set mute on
set too_fast 0
set printed ""
set block 0
set VDP.too_fast_vram_access_callback count_too_fast

proc count_too_fast {args} { incr ::too_fast }

proc bytes_of {name} {
    set file [open $name rb]
    set bytes [read $file]
    close $file
    return $bytes
}

proc write_file {name bytes} {
    set file [open $name wb]
    puts -nonewline $file $bytes
    close $file
}

proc finish {outcome} {
    write_file outcome "$::too_fast $outcome\n"
    exit
}

proc guarded {args} {
    if {[catch $args error]} { finish "script: $error" }
}

# Returns from a routine, with the registers that it may spoil spoiled.
proc give {a carry} {
    foreach pair {bc de hl} { reg $pair 0xDEAD }
    reg a $a
    reg f $carry
    reg pc [peek16 [reg sp]]
    reg sp [expr {[reg sp] + 2}]
}

proc open_input {name} {
    set ::input [bytes_of $name]
    set ::at 0
    write_file picture.vram [debug read_block VRAM 0 0x4000]
}

# Notes how long the loader has been away from the tape.
proc tapion {} {
    lappend ::pauses [expr {[machine_info time] - $::last_heard}]
    write_file pauses $::pauses
    open_input block$::block
    incr ::block
    give 0 0
}

proc tapin {} {
    set ::last_heard [machine_info time]
    set found [binary scan $::input "@$::at cu" byte]
    incr ::at
    if {$found} { give $byte 0 } else { give 0 1 }
}

proc bdos {} {
    set fcb [reg de]
    switch [reg c] {
        15 { open_input [debug read_block memory [expr {$fcb + 1}] 11] }
        26 { set ::transfer [reg de] }
        39 {
            set size [peek16 [expr {$fcb + 14}]]
            set record [peek16 [expr {$fcb + 33}]]
            set next [expr {$record + [reg hl]}]
            debug write_block memory $::transfer [string range $::input [expr {$record * $size}] [expr {$next * $size - 1}]]
            poke16 [expr {$fcb + 33}] $next
        }
        default { error "BDOS function [reg c]" }
    }
    give 0 0
}

proc press {keys} {
    if {[peek $::env(SCENE)] == 17 && [peek [peek16 $::env(ME)]] == 12} { after time 4 {write_file winner.vram [debug read_block VRAM 0 0x4000]; finish won}; return }
    if {![llength $keys]} { set keys {{0 16} {7 128}} }
    keymatrixdown {*}[lindex $keys 0]
    after time 0.1 [list keymatrixup {*}[lindex $keys 0]]
    after time [expr {[llength $keys] > 2 ? 3 : 0.5}] [list guarded press [lrange $keys 1 end]]
}

proc bload {} {
    debug write_block memory $::env(LOADER) [bytes_of loader]
    set ::last_heard [machine_info time]
    poke16 0xFC4A $::env(HIMEM)
    poke16 0xF676 0x8001
    reg sp $::env(STACK)
    poke16 $::env(STACK) 0xF000
    reg pc $::env(LOADER)
    debug set_bp 0x00E1 {} {guarded tapion}
    debug set_bp 0x00E4 {} {guarded tapin}
    debug set_bp 0x00E7 {} {guarded give 0 0}
    debug set_bp 0xF37D {} {guarded bdos}
    debug set_bp 0x00A2 {} {append ::printed [format %c [reg a]]}
    debug set_bp 0xF000 {} {finish $::printed}
    debug set_bp $::env(GAME) {} {after time 0 {guarded play}}
}

# SPACE 2 A ENTER 1 B ENTER 2, and then 4 and ENTER in turn. Breakpoints would only slow the game down.
proc play {} {
    foreach line [split [string trim [debug list_bp]] \n] { debug remove_bp [lindex $line 0] }
    after time 3 {guarded press {{8 1} {0 4} {2 64} {7 128} {0 2} {2 128} {7 128} {0 4} {0 16} {7 128}}}
}

after time 10 {guarded bload}
after time 9000 {finish "nobody won"}
