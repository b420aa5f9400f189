# Runs in openMSX: takes each step at its second. A step is text to type, or LOOK, which saves the screen.
set throttle off
set mute on
set autoruncassettes off

if {$::env(TRIAL_CTRL)} {
    keymatrixdown 6 2
    after time 15 {keymatrixup 6 2}
}
foreach {at hex} $::env(TRIAL_STEPS) {
    set text [string map {\n \r} [binary decode hex $hex]]
    if {$text eq "LOOK"} {
        # A picture is drawn only while the machine runs at its own speed.
        after time [expr {$at - 0.4}] {set throttle on}
        after time $at [format {screenshot -raw ./look%03d.png; set throttle off} [incr looks]]
    } elseif {$text ne "PLAY"} {
        after time $at [list type -- $text]
    }
}
after time [expr {$at + 1}] {
    set file [open outcome w]
    puts $file done
    close $file
    exit
}
