; What BLOAD runs: it checks that there is room, puts RAM in the place of BASIC's ROM, loads and shows the picture,
; loads the game, checks their sum and starts it.
; With FROM_DISK it reads through Disk BASIC's BDOS, and otherwise through the BIOS's tape calls.
        .module loader
        .include "generated.inc"

VDP_DW  = 0x0007                ; Holds the number of the video chip's data port.
ENASLT  = 0x0024
DISSCR  = 0x0041
ENASCR  = 0x0044
SETWRT  = 0x0053
LDIRVM  = 0x005C
INITXT  = 0x006C
INIGRP  = 0x0072
CHPUT   = 0x00A2
TAPION  = 0x00E1
TAPIN   = 0x00E4
TAPIOF  = 0x00E7
BDOS    = 0xF37D
BDRCLR  = 0xF3EB
TXTTAB  = 0xF676
HIMEM   = 0xFC4A
EXPTBL  = 0xFCC1                ; For each slot, 80h if it has subslots. The first is also BASIC's slot.

STACK_ROOM = 128                ; Bytes of BASIC's stack for this loader, the BIOS and the BDOS.

        .area   _CODE
        ld      (stack), sp
        ld      hl, (HIMEM)     ; The disk system lives from there up, and runs at each interrupt even during the game.
        ld      de, (memory_end)
        or      a, a
        sbc     hl, de
        jp      c, no_room
        ld      hl, #-STACK_ROOM ; BASIC's stack must stay clear of this loader, or a failed load could not return.
        add     hl, sp
        ld      de, #LOADER_END
        or      a, a
        sbc     hl, de
        jp      c, no_room
        call    find_ram
        ld      hl, #too_small
        jp      nz, leave

        call    INITXT
        ld      hl, #signature
        ld      de, #TITLE_AT
        ld      bc, #SIGNATURE_LENGTH
        call    LDIRVM
        ld      hl, #DOTS_AT
        call    SETWRT
        ld      hl, #PICTURE
        ld      de, #picture_name
        call    load
        .ifeq   FROM_DISK
        xor     a, a
        ld      (dot), a
        .endif
        call    add_up
        call    expand
        ld      hl, #BDRCLR
        ld      a, (hl)
        ld      (hl), #1
        push    af
        call    INIGRP
        pop     af
        ld      (BDRCLR), a
        call    DISSCR
        ld      hl, #GAME
        ld      de, #0
        ld      bc, #0x3800
        call    LDIRVM
        call    ENASCR
        ld      hl, #GAME
        ld      de, #game_name
        call    load
        dec     bc              ; The game ends with the sum of the picture and of itself.
        dec     bc
        call    add_up
        ld      a, (hl)
        inc     hl
        ld      h, (hl)
        ld      l, a
        or      a, a
        sbc     hl, de
        jp      z, GAME

fail:   ld      sp, (stack)
        .ifeq   FROM_DISK
        call    TAPIOF
        .endif
        ld      hl, #message
        jr      leave
no_room:
        ld      hl, #advice
leave:  push    hl
        ld      a, (EXPTBL)
        call    select
        ld      hl, (TXTTAB)    ; BASIC's program has been written over: leave it an empty one.
        xor     a, a
        dec     hl
        ld      (hl), a
        inc     hl
        ld      (hl), a
        inc     hl
        ld      (hl), a
        call    INITXT
        pop     hl
1$:     ld      a, (hl)
        or      a, a
        ret     z
        call    CHPUT
        inc     hl
        jr      1$

; Tries each slot and subslot at GAME, and stays in the first that has RAM there. Returns NZ if none has.
find_ram:
        ld      c, #0           ; The subslot in bits 3 and 2, and the slot in bits 1 and 0.
1$:     ld      a, c
        and     a, #3
        add     a, #<EXPTBL
        ld      l, a
        ld      h, #>EXPTBL
        ld      a, (hl)
        and     a, #0x80
        or      a, c
        push    bc
        call    select
        pop     bc
        ld      hl, #GAME
        ld      a, (hl)
        cpl
        ld      (hl), a
        cp      a, (hl)
        cpl
        ld      (hl), a
        ret     z
        inc     c
        bit     4, c
        jr      z, 1$
        ret

; Puts slot A at 4000h.
select: ld      h, #0x40
        call    ENASLT
        ei
        ret

; Adds BC bytes from HL to the sum, which it also leaves in DE.
add_up: ld      de, (sum)
1$:     ld      a, e
        add     a, (hl)
        ld      e, a
        jr      nc, 2$
        inc     d
2$:     cpi
        jp      pe, 1$
        ld      (sum), de
        ret

; Undoes release/compression.py. It stops before it would write over its own input.
expand: ld      hl, #PICTURE + COMPRESSED_HEADER
        ld      de, #GAME
        ld      b, #0
1$:     ld      a, d
        cp      a, #>PICTURE
        ret     nc
        ld      a, (hl)
        inc     hl
        or      a, a
        ret     z
        jp      m, 2$
        ld      c, a
        ldir
        jr      1$
2$:     sub     a, #128 - 3
        ld      c, a
        ld      a, e
        sub     a, (hl)
        inc     hl
        push    hl
        ld      h, (hl)
        ld      l, a
        ld      a, d
        sbc     a, h
        ld      h, a
        ldir
        pop     hl
        inc     hl
        jr      1$

; Loads the file named at DE, which must belong at HL and end by files_end. Keeps HL, and returns the length in BC.
load:   push    hl
        call    open
        ld      hl, #first
        ld      bc, #6
        call    read
        pop     de
        ld      hl, (first)
        or      a, a
        sbc     hl, de
        jp      nz, fail
        ld      hl, (last)
        ld      bc, (files_end)
        sbc     hl, bc
        jp      nc, fail
        add     hl, bc
        or      a, a
        sbc     hl, de
        jp      c, fail
        inc     hl
        ld      b, h
        ld      c, l
        ex      de, hl
        push    hl
        push    bc
        call    read
        .ifeq   FROM_DISK
        call    TAPIOF
        .endif
        pop     bc
        pop     hl
        ret

        .ifeq   FROM_DISK
; A tape's files come in order, so the name in the header is not looked at.
open:   call    leader
        ld      hl, #first
        ld      bc, #16
        call    read
leader: call    TAPION
        ret     nc
        jp      fail

; Reads BC bytes to HL.
read:   push    hl
        push    bc
        call    TAPIN
        pop     bc
        pop     hl
        jp      c, fail
        ld      (hl), a
        cpi
        ret     po
        inc     c               ; A dot for each 256 bytes. The BIOS would let interrupts in, and lose a bit.
        dec     c
        jr      nz, read
        ld      a, (VDP_DW)
        ld      c, a
        ld      a, (dot)
        or      a, a
        jr      z, 1$
        out     (c), a
1$:     ld      c, #0
        jr      read

dot:            .ascii  "."     ; Zero once the picture is up.

message:        .ascii  "Device I/O error"
                .db     13, 10, 0
picture_name:
game_name:

        .else
open:   ld      hl, #fcb
        ld      b, #37
1$:     ld      (hl), #0
        inc     hl
        djnz    1$
        ex      de, hl
        ld      de, #fcb + 1
        ld      bc, #11
        ldir
        ld      c, #0x0F        ; Open
        call    on_file
        ld      hl, #1          ; Records of one byte, the first of which is FEh.
        ld      (fcb + 14), hl
        ld      (fcb + 33), hl
        ret

; Reads BC bytes to HL. The disk's ROM hides 4000h to 7FFFh while it works, so each 16 KB goes through PICTURE.
read:   ld      a, b
        sub     a, #0x40
        jr      c, 1$
        ld      b, a
        push    bc
        ld      bc, #0x4000
        call    1$
        pop     bc
        ld      a, b
        or      a, c
        ret     z
1$:     push    hl
        push    bc
        push    bc
        ld      de, #PICTURE
        ld      c, #0x1A        ; Set the transfer address
        call    BDOS
        pop     hl
        ld      c, #0x27        ; Random block read
        call    on_file
        pop     bc
        pop     de
        ld      hl, #PICTURE
        ldir
        ex      de, hl
        ret

on_file:
        ld      de, #fcb
        call    BDOS
        or      a, a
        ret     z
        jp      fail

message:        .ascii  "Disk I/O error"
                .db     13, 10, 0
picture_name:   .ascii  "MILENIO PIC"
game_name:      .ascii  "MILENIO DAT"
fcb:            .ds     37
        .endif

; Holding SHIFT turns the disk interfaces off. Holding CTRL leaves each with one drive, which frees 1.5 KB.
        .macro  key_to_hold
        .ifne   FROM_DISK
        .ascii  "CTRL"
        .else
        .ascii  "SHIFT"
        .endif
        .endm
advice: .ascii  "Falta memoria. Reinicia el MSX"
        .db     13, 10
        .ascii  "manteniendo pulsada "
        key_to_hold
        .db     0x2E, 13, 10, 10
        .ascii  "Not enough memory. Restart the MSX"
        .db     13, 10
        .ascii  "while holding "
        key_to_hold
        .db     0x2E, 13, 10, 0
too_small:
        .ascii  "MILENIO necesita 64 KB de RAM."
        .db     13, 10, 10
        .ascii  "MILENIO needs 64 KB of RAM."
        .db     13, 10, 0

stack:  .ds     2
first:  .ds     2
last:   .ds     14
sum:    .dw     0
_program_end::
signature = .                   ; release/recipes/msx.py puts these here.
files_end = signature + SIGNATURE_LENGTH
memory_end = files_end + 2

        .area   _DATA           ; Empty, but the linker asks for it.
