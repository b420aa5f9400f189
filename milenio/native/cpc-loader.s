; What RUN starts: it loads the picture straight to the screen, then loads the game and starts it. The firmware
; checks what it reads.
        .module loader
        .include "generated.inc"

KM_WAIT_KEY     = 0xBB18
TXT_OUTPUT      = 0xBB5A
TXT_SET_CURSOR  = 0xBB75
TXT_SET_PEN     = 0xBB90
SCR_SET_MODE    = 0xBC0E
SCR_SET_INK     = 0xBC32
SCR_SET_BORDER  = 0xBC38
CAS_NOISY       = 0xBC6B
CAS_START_MOTOR = 0xBC6E
CAS_STOP_MOTOR  = 0xBC71
CAS_IN_OPEN     = 0xBC77
CAS_IN_CLOSE    = 0xBC7A
CAS_IN_DIRECT   = 0xBC83
KL_INIT_BACK    = 0xBCCE
SCREEN          = 0xC000

        .area   _CODE
        xor     a, a
        call    SCR_SET_MODE
        ld      hl, #inks
        ld      b, (hl)
        ld      c, b
        push    hl
        call    SCR_SET_BORDER
        pop     hl
        xor     a, a
1$:     ld      b, (hl)
        ld      c, b
        push    af
        push    hl
        call    SCR_SET_INK
        pop     hl
        pop     af
        inc     hl
        inc     a
        cp      a, #16
        jr      nz, 1$
        dec     a
        call    TXT_SET_PEN
        ld      hl, #(TITLE_COLUMN + 1) * 256 + TITLE_ROW + 1
        call    TXT_SET_CURSOR
        ld      hl, #signature
        ld      b, #SIGNATURE_LENGTH
2$:     ld      a, (hl)
        call    TXT_OUTPUT
        inc     hl
        djnz    2$

        .ifne   FROM_DISK
        ld      c, #7           ; Running a binary resets the firmware, so AMSDOS has to be started again.
        ld      de, #0x0040
        ld      hl, #0xABFF
        call    KL_INIT_BACK
        .else
        ld      a, #1           ; No "Press PLAY" for each file, and no words over the picture.
        call    CAS_NOISY
        call    CAS_START_MOTOR ; Once, so that the firmware does not wait for it at each block.
        .endif
        ld      hl, #picture_name
        ld      de, #SCREEN
        call    load
        ld      hl, #game_name
        ld      de, #GAME
        call    load
        .ifeq   FROM_DISK
        call    CAS_STOP_MOTOR
        .endif
        jp      GAME

; Loads the file named at HL to DE. If that fails, the firmware has said why: a key then resets the machine.
load:   push    de
        ld      b, #11
        ld      de, #BUFFER
        call    CAS_IN_OPEN
        pop     hl
        jr      nc, 1$
        call    CAS_IN_DIRECT
        jp      c, CAS_IN_CLOSE
1$:     call    KM_WAIT_KEY
        rst     0

picture_name:   .ascii  "MILENIO.SCR"
game_name:      .ascii  "MILENIO.DAT"
_program_end::
signature = .                   ; release/recipes/cpc.py puts these here.
inks = signature + SIGNATURE_LENGTH

        .area   _DATA           ; Empty, but the linker asks for it.
