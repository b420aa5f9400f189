; The first bytes of the game's file on every machine. They move the crunched game up against the variables, expand it
; from there to where the file was loaded, and start it. release/crunch.py describes the stream.
        .module unpack
        .include "generated.inc"

        .area   _CODE
        ld      sp, #STACK
        ld      hl, #expand     ; This file is about to be written over, and the variables' place is still free.
        ld      de, #VARIABLES
        ld      bc, #_program_end - expand
        ldir
        ld      bc, (_program_end + BODY_LENGTH_AT)
        ld      hl, #_program_end + BODY_AT - 1
        add     hl, bc
        dec     bc              ; The body starts with a word that only Python reads.
        dec     bc
        ld      de, #VARIABLES - 1
        jp      VARIABLES

; HL reads and DE writes. A holds the bits that are left, above a 1 that marks their end.
expand: lddr
        ex      de, hl
        inc     hl
        ld      de, #GAME
        ld      a, #0x80
plain:  call    VARIABLES + (number - expand)
        ldir
        call    VARIABLES + (next_bit - expand)
        jr      c, copy
        call    VARIABLES + (number - expand)
again:  push    hl
        ld      h, d
        ld      l, e
        push    bc
distance = . + 1
        ld      bc, #1
        or      a, a
        sbc     hl, bc
        pop     bc
        ldir
        pop     hl
        call    VARIABLES + (next_bit - expand)
        jr      nc, plain
copy:   call    VARIABLES + (number - expand)
        dec     b
        jp      z, GAME
        ld      b, c
        dec     b
        ld      c, (hl)
        inc     hl
        ld      (VARIABLES + (distance - expand)), bc
        call    VARIABLES + (number - expand)
        inc     bc
        jr      again

; Returns it in BC.
number: ld      bc, #1
1$:     call    VARIABLES + (next_bit - expand)
        ret     c
        call    VARIABLES + (next_bit - expand)
        rl      c
        rl      b
        jr      1$

; Returns it in the carry.
next_bit:
        add     a, a
        ret     nz
        ld      a, (hl)
        inc     hl
        rla
        ret
_program_end::                  ; release/layout.py puts the header here.

        .area   _DATA           ; Empty, but the linker asks for it.
