/* The ZX Spectrum 48K. The ROM's interrupt stays on, and gives the keys and the clock through its system variables.
 * It needs IY as it is, which the compiler is told to leave alone. */
#include "machine.h"

#define LAST_K (*(volatile u8 *)0x5C08)
#define FLAGS (*(volatile u8 *)0x5C3B)
#define FRAMES (*(volatile u8 *)0x5C78)
#define NEW_KEY 0x20
#define LETTER_MODE 0x08
#define BRIGHT 0x40
#define SPEAKER 0x10
#define CAPS_ROW 0xFE
#define SPACE_ROW 0x7F

__sfr __at(0xFE) ula;

static const u8 colours[] = COLOURS, borders[] = PALETTES, seat_borders[] = SEAT_BORDERS;
static u8 port, frames, sounding;
static u16 period;

void machine_start(void)
{
    FLAGS = (FLAGS | LETTER_MODE) & ~NEW_KEY;
}

void machine_palette(u8 palette)
{
    ula = port = border_seat ? seat_borders[border_seat - 1] : borders[palette];
}

/* The paper decides the brightness, unless it is black. */
void machine_put(void) __naked
{
    __asm
        ld      hl, (_cell_paper)
        ld      h, #0
        ld      de, #_colours
        add     hl, de
        ld      b, (hl)
        ld      hl, (_cell_ink)
        ld      h, #0
        add     hl, de
        ld      a, b
        or      a, a
        ld      a, (hl)
        jr      z, 1$
        and     a, #7
        ld      c, a
        ld      a, b
        add     a, a
        add     a, a
        add     a, a
        or      a, c
        bit     6, b
        jr      z, 1$
        or      a, #BRIGHT
1$:     ld      c, a
        ld      a, (_cell_y)
        ld      b, a
        rrca
        rrca
        rrca
        ld      d, a
        and     a, #0xE0
        ld      hl, #_cell_x
        or      a, (hl)
        ld      e, a
        ld      a, d
        and     a, #3
        or      a, #0x58
        ld      d, a
        ld      a, c
        ld      (de), a
        ld      a, b
        and     a, #0x18
        or      a, #0x40
        ld      d, a
        ld      hl, (_cell_pixels)
        .rept   8
        ld      a, (hl)
        ld      (de), a
        inc     hl
        inc     d
        .endm
        ret
    __endasm;
}

/* Whether the first key of a half row is down. */
static u8 is_down(u8 row) __naked
{
    (void)row;
    __asm
        in      a, (0xFE)
        cpl
        and     a, #1
        ret
    __endasm;
}

u8 machine_key(void)
{
    if (is_down(CAPS_ROW) && is_down(SPACE_ROW)) {
        while (is_down(SPACE_ROW))
            ;
        return KEY_RESTART;
    }
    if (!(FLAGS & NEW_KEY))
        return 0;
    FLAGS &= ~NEW_KEY;
    /* CAPS SHIFT and 0 give 12. SYMBOL SHIFT and N give a comma, which stands for the N with a tilde. */
    return LAST_K == 12 ? KEY_RUBOUT : LAST_K == ',' ? KEY_ENYE : LAST_K < KEY_ENTER ? 0 : LAST_K;
}

/* Each turn of the loop takes 26 states. */
static void delay(u16 turns) __naked
{
    (void)turns;
    __asm
1$:     dec     hl
        ld      a, h
        or      a, l
        jr      nz, 1$
        ret
    __endasm;
}

/* The beeper sounds only while the program waits. */
u8 machine_wait(void)
{
    u8 now = FRAMES, passed;
    while (now == FRAMES)
        if (sounding) {
            ula = port ^= SPEAKER;
            delay(period ? period - 5 : 20 + (*(u8 *)(u16)(u8)(frames + ++sounding) & 63));
        }
    passed = ++now - frames;
    frames = now;
    return passed < 8 ? passed : 1;
}

void machine_voice(u8 voice, u16 pitch, u8 volume)
{
    (void)voice;
    period = pitch;
    sounding = volume;
}
