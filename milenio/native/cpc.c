/* The Amstrad CPC, through the firmware's jumpblock. The firmware owns the second set of registers, and the compiler
 * never uses it. Only the pixels are written directly. */
#include "machine.h"

#define SCREEN ((u8 *)0xC000)
#define CLOCK_TICKS 6 /* The firmware's clock runs at 300 Hz. */

const u8 ay_ports = 0x00;
static const u8 colours[] = COLOURS, palettes[] = PALETTES, pillar[] = PILLAR;
static u8 clock;

static void set_mode_1(void) __naked
{
    __asm
        ld      a, #1
        push    ix
        call    0xBC0E          ; SCR SET MODE, which also clears the screen and puts its start at C000h
        pop     ix
        ret
    __endasm;
}

/* Pen 4 stands for the border. */
static void set_ink(u8 pen, u8 colour) __naked
{
    (void)pen;
    (void)colour;
    __asm
        ld      b, l
        ld      c, l
        cp      a, #4
        jp      z, 0xBC38       ; SCR SET BORDER
        jp      0xBC32          ; SCR SET INK
    __endasm;
}

static u8 read_char(void) __naked
{
    __asm
        call    0xBB09          ; KM READ CHAR
        ret     c
        xor     a, a
        ret
    __endasm;
}

static u8 time(void) __naked
{
    __asm
        call    0xBD0D          ; KL TIME PLEASE
        ld      a, l
        ret
    __endasm;
}

void ay_write(u8 reg, u8 value) __naked
{
    (void)reg;
    (void)value;
    __asm
        ld      c, l
        jp      0xBD34          ; MC SOUND REGISTER
    __endasm;
}

void machine_start(void)
{
    set_mode_1();
    for (u8 line = 0; line != 200; line++) {
        u8 *row = SCREEN + line / 8 * 80 + (line & 7) * 2048;
        __builtin_memcpy(row, pillar + (line & 7) * 8, 8);
        __builtin_memcpy(row + 72, pillar + (line & 7) * 8, 8);
    }
    while (read_char())
        ;
}

void machine_palette(u8 palette)
{
    const u8 *colour = palettes + palette * 5;
    set_ink(4, *colour++);
    for (u8 pen = 0; pen != 4; pen++)
        set_ink(pen, *colour++);
}

/* The grid starts four lines down, so each cell is the lower half of one row of characters and the upper half of the
 * next. A byte is four pixels, with the same bit of their pens in each of its nibbles. */
static void put_lines(u8 *screen, const u8 *ink) __naked
{
    (void)screen;
    (void)ink;
    __asm
        push    ix
        push    de
        pop     ix
        ld      de, (_cell_pixels)
        ld      a, (_cell_paper)
        ld      c, a
        ld      a, (_cell_ink)
        sub     a, c
        add     a, a
        add     a, a
        add     a, a
        neg
        ld      (2$ + 2), a     ; How far the paper is from the ink, in the table of colours.
        call    1$
        ld      bc, #0xC050     ; Past the end of memory, and on to the next row.
        add     hl, bc
        call    1$
        pop     ix
        ret
1$:     call    3$
3$:     call    2$
2$:     ld      b, 0 (ix)
        ld      a, (de)
        and     a, #0xF0
        ld      c, a
        rrca
        rrca
        rrca
        rrca
        or      a, c
        ld      c, a
        ld      a, 0 (ix)
        xor     a, b
        and     a, c
        xor     a, b
        ld      (hl), a
        inc     hl
        ld      a, (de)
        and     a, #0x0F
        ld      c, a
        rlca
        rlca
        rlca
        rlca
        or      a, c
        ld      c, a
        ld      a, 0 (ix)
        xor     a, b
        and     a, c
        xor     a, b
        ld      (hl), a
        ld      bc, #0x07FF
        add     hl, bc
        inc     de
        inc     ix
        ret
    __endasm;
}

void machine_put(void)
{
    put_lines(SCREEN + GRID_TOP * 2048 + 2 * GRID_LEFT + cell_y * 80 + (u8)(cell_x * 2), colours + (u8)(cell_ink * 8));
}

u8 machine_key(void)
{
    u8 code = read_char();
    if (code == 0xE1) /* CTRL and TAB */
        return KEY_RESTART;
    if (code == 0xA1 || code == 0xAB) /* The N with a tilde, on a Spanish keyboard */
        return KEY_ENYE;
    return code == 0x7F ? KEY_RUBOUT : code < KEY_ENTER || code > 0x7F ? 0 : code;
}

u8 machine_wait(void)
{
    u8 passed = 0;
    if ((u8)(time() - clock) > 8 * CLOCK_TICKS)
        clock = time();
    while ((u8)(time() - clock) < CLOCK_TICKS)
        ;
    for (; (u8)(time() - clock) >= CLOCK_TICKS; clock += CLOCK_TICKS)
        passed++;
    return passed;
}
