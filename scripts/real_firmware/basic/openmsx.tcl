# Runs in openMSX, and does for the MSX what mame.lua does. The hook of BASIC's line input is given each line.
set throttle off
set mute on
set file [open typed rb]
foreach line [split [string trimright [read $file] \n] \n] { lappend queue NEW "10 $line" LIST {} }
set answers [open answers w]
set printed ""
set BUF 0xF55E

proc take_line {} {
    if {![llength $::queue]} { close $::answers; exit; return }
    set ::queue [lassign $::queue line]
    if {$line eq ""} {
        set program [debug read_block memory 0x8001 [expr {[peek16 0xF6C2] - 0x8001}]]
        puts $::answers "[binary encode hex $program],$::printed"
    }
    set ::printed ""
    debug write_block memory $::BUF "$line\0"
    reg hl [expr {$::BUF - 1}]
    reg f 0
    reg sp [expr {[reg sp] + 2}]
}

proc take_character {} { append ::printed [format %02x [reg a]] }

debug set_bp 0xFDDB {[peek 0xFDDB] == 0xC9} take_line
debug set_bp 0xFDA4 {} take_character
