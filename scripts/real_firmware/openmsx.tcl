# Runs in openMSX: one trial on an MSX. emulators.py says what it is told, and what it leaves.
set throttle off
set mute on
set autoruncassettes off
set loading 1

proc told {name} { return $::env(TRIAL_$name) }
proc now {} { machine_info time }
proc keys_of {hex} { string map {\n \r} [binary decode hex $hex] }
proc later {seconds args} { after time $seconds [list guarded {*}$args] }

proc guarded {args} {
    if {[catch $args error]} { save outcome "$error [now]"; exit }
}

proc save {name bytes} {
    set file [open $name wb]
    puts -nonewline $file $bytes
    close $file
}

# A picture is drawn only while the machine runs at its own speed.
proc finish {outcome} {
    set ::loading 0
    save outcome "$outcome [now]"
    set ::throttle on
    after time 1 {catch {screenshot -raw ./end.png}; exit}
}

proc take_step {text} {
    if {$text ne "PLAY"} {
        type -- $text
    } elseif {![told REMOTE]} {
        cassetteplayer motorcontrol off
    }
}

# What shows is nothing if the display is off, the characters in the text mode, and otherwise the patterns.
proc watch {second} {
    if {!$::loading} return
    set mode [debug read "VDP regs" 1]
    save screen$second [expr {$mode & 0x40 ? [debug read_block VRAM 0 [expr {$mode & 0x10 ? 920 : 0x1800}]] : "    "}]
    save video$second [debug read_block VRAM 0 0x4000]
    if {[now] > [told DEADLINE]} { finish lost } else { later 1 watch [incr second] }
}

proc loaded {} {
    set ::loading 0
    save video-last [debug read_block VRAM 0 0x4000]
    save memory [debug read_block memory 0 0x10000]
    later 0 debug remove_bp $::entry
    later 5 set_up [split [keys_of [told SET_UP]] ""]
}

proc set_up {keys} {
    if {[llength $keys]} {
        type -- [lindex $keys 0]
        later 3 set_up [lrange $keys 1 end]
    } elseif {[peek [told PLAYER_COUNT]] != [told PLAYERS]} {
        finish deaf
    } else {
        listen 20 {}
    }
}

# The melody is on the third channel.
proc listen {left notes} {
    if {$left} {
        lappend notes [expr {[debug read "PSG regs" 10] ? [debug read "PSG regs" 4] : 0}]
        later 0.25 listen [incr left -1] $notes
        return
    }
    save notes $notes
    if {[told GAME_SECONDS]} {
        set ::began [now]
        set ::deadline [expr {[now] + [told GAME_SECONDS]}]
        set ::turns 0
        set ::player [peek16 [told ME]]
        play 0
    } else {
        finish started
    }
}

# The player in turn is in the last year, and the stack holds a return into on_won.
proc has_won {} {
    if {[peek [peek16 [told ME]]] != [told LAST_YEAR]} { return 0 }
    for {set at [expr {[told STACK] - 2}]} {$at >= [reg sp] && $at >= [told STACK] - 64} {incr at -1} {
        if {[peek16 $at] > [told ON_WON] && [peek16 $at] < [told AFTER_ON_WON]} { return 1 }
    }
    return 0
}

proc play {count {seen 0}} {
    if {$::player != [peek16 [told ME]]} {
        set ::player [peek16 [told ME]]
        save turns "[incr ::turns] [expr {[now] - $::began}]"
    }
    if {[has_won]} {
        if {$seen} { finish won } else { later 4 play $count 1 }
    } elseif {[now] > $::deadline} {
        finish unfinished
    } else {
        set keys [keys_of [told KEYS]]
        if {![told WATCHES]} { type -- [string index $keys [expr {$count % [string length $keys]}]] }
        later 0.4 play [incr count]
    }
}

proc begin {} {
    set held [dict get {none 0 SHIFT 1 CTRL 2} [told HELD]]
    keymatrixdown 6 $held
    later 20 keymatrixup 6 $held
    foreach {time hex} [told STEPS] { later $time take_step [keys_of $hex] }
    later [told BEGUN] watch 0
    set ::entry [debug set_bp [told MAIN] {[peek16 [told TAIL_AT]] == [told TAIL_WORD]} {guarded loaded}]
}

# The same machine, with its RAM cut down to the top of memory.
proc shrink {bytes} {
    set file [open $::env(OPENMSX_SYSTEM_DATA)/machines/[machine_info config_name].xml]
    set layout [format {base="0x%04X" size="0x%04X"} [expr {0x10000 - $bytes}] $bytes]
    file mkdir share/machines
    save share/machines/small.xml [string map [list {base="0x0000" size="0x10000"} $layout] [read $file]]
    close $file
    set tape [lindex [cassetteplayer] 1]
    machine small
    cassetteplayer insert $tape
}

if {[told KILOBYTES] != 64} { shrink [expr {1024 * [told KILOBYTES]}] }
later 0 begin
