/* The CPC's interrupts, as events of the firmware's. The frame flyback drives the sound, and other interrupts go on
 * while it runs. It also sets the scene's mode and ink, and the fifth interrupt from there sets the panel's. */
#include "sound.h"

#define SPLIT_INTERRUPT 5 /* It comes at line 138 of the picture, and the black row is lines 148 to 155. */
#define SPLIT_DELAY 100   /* Turns of 4 microseconds, to the middle of that row. */

/* The firmware needs them between 4000h and BFFFh, where the variables are. */
static u8 block[9], fast_block[9], key_block[13];
static u8 interrupts;

/* The colour is in the gate array's terms. */
static void set_pen_3(u8 colour) __naked
{
    (void)colour;
    __asm
        ld      bc, #0x7F03
        out     (c), c
        out     (c), a
        ret
    __endasm;
}

static void each_frame(void) __naked
{
    __asm
        xor     a, a
        ld      (_interrupts), a
        ld      a, (_coarse_rows)
        cp      a, #1
        ld      a, #0
        rla                     ; Mode 1 if no row is coarse
        call    0xBD1C          ; MC SET MODE
        ld      a, (_scene_ink)
        or      a, #0x40        ; Still a colour, before the first palette is set
        call    _set_pen_3
        jp      _sound_tick
    __endasm;
}

static void each_interrupt(void) __naked
{
    __asm
        ld      hl, #_interrupts
        inc     (hl)
        ld      a, (hl)
        cp      a, #SPLIT_INTERRUPT
        ret     nz
        ld      a, (_coarse_rows)
        cp      a, #SPLIT_ROW + 2
        ret     nc              ; The title has no panel.
        ld      b, #SPLIT_DELAY
1$:     djnz    1$
        ld      a, #PANEL_INK
        call    _set_pen_3
        ld      a, #1
        jp      0xBD1C          ; MC SET MODE
    __endasm;
}

/* The firmware reads the keys in every sixth interrupt, which takes longer than the black row lasts. If that is the
 * split's interrupt, this loses one, so that from then on it is another. */
static void after_keys(void) __naked
{
    __asm
        ld      a, (_interrupts)
        cp      a, #SPLIT_INTERRUPT
        ret     nz
        di
        ld      bc, #1000       ; 7 ms, which is just over two interrupts
1$:     dec     bc
        ld      a, b
        or      a, c
        jr      nz, 1$
        ei
        ret
    __endasm;
}

void ticks_start(void) __naked
{
    __asm
        ld      hl, #_key_block + 6
        ld      bc, #0x80FF     ; Asynchronous, at a far address with both ROMs off
        ld      de, #_after_keys
        call    0xBCEF          ; KL INIT EVENT
        ld      hl, #_key_block
        ld      de, #1
        ld      bc, #1
        call    0xBCE9          ; KL ADD TICKER
        ld      hl, #_fast_block
        ld      bc, #0x80FF
        ld      de, #_each_interrupt
        call    0xBCE0          ; KL NEW FAST TICKER
        ld      hl, #_block
        ld      bc, #0x80FF
        ld      de, #_each_frame
        jp      0xBCD7          ; KL NEW FRAME FLY
    __endasm;
}

void ticks_stop(void) __naked
{
    __asm
        ld      hl, #_key_block
        call    0xBCEC          ; KL DEL TICKER
        ld      hl, #_fast_block
        call    0xBCE6          ; KL DEL FAST TICKER
        ld      hl, #_block
        jp      0xBCDD          ; KL DEL FRAME FLY
    __endasm;
}
