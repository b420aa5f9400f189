/* The Amstrad CPC, through the firmware's jumpblock. The firmware owns the second set of registers, and the compiler
 * never uses it. Only the pixels are written directly. */
#include "machine.h"

#define SCREEN ((u8 *)0xC000)
enum { HALF = 8, PAPER, FINE_INK, FINE_PAPER, ROLE_BYTES }; /* What follows a role's eight shades. */
enum { BORDER, COARSE_ROWS, FIRMWARE_INK, HARDWARE_INK, PALETTE_BYTES };
#define CLOCK_TICKS 6 /* The firmware's clock runs at 300 Hz. */

const u8 ay_ports = 0x00;
static const u8 colours[] = COLOURS, palettes[] = PALETTES, seat_borders[] = SEAT_BORDERS, inks[] = INKS;
static u8 clock;

static void set_mode_0(void) __naked
{
    __asm
        xor     a, a
        push    ix
        call    0xBC0E          ; SCR SET MODE, which also clears the screen and puts its start at C000h
        pop     ix
        ret
    __endasm;
}

/* Pen 16 stands for the border. */
static void set_ink(u8 pen, u8 colour) __naked
{
    (void)pen;
    (void)colour;
    __asm
        ld      b, l
        ld      c, l
        cp      a, #16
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
    set_mode_0();
    for (u8 pen = 0; pen != sizeof inks; pen++)
        set_ink(pen, inks[pen]);
    while (read_char())
        ;
}

/* cpc-ticks.c changes the mode and pen 3 down the screen. The firmware is told the scene's ink too, as it sets all the
 * inks again several times a second. */
void machine_palette(u8 palette)
{
    static const u8 *chosen;
    chosen = palettes + (u8)(palette * PALETTE_BYTES);
    coarse_rows = chosen[COARSE_ROWS];
    scene_ink = chosen[HARDWARE_INK];
    set_ink(3, chosen[FIRMWARE_INK]);
    set_ink(16, border_seat ? seat_borders[border_seat - 1] : chosen[BORDER]);
}

/* A byte of the paper's pen, and the bits in which a half covered pixel differs from that. */
static u8 paper, to_half;

/* For four pixels of a tile, the bits of a screen byte that are not paper; then those that are all ink. */
static const u8 coarse_masks[] = {0x00, 0x55, 0x55, 0x55, 0xAA, 0xFF, 0xFF, 0xFF, 0xAA, 0xFF, 0xFF, 0xFF,
                                  0xAA, 0xFF, 0xFF, 0xFF, 0x00, 0x00, 0x00, 0x55, 0x00, 0x00, 0x00, 0x55,
                                  0x00, 0x00, 0x00, 0x55, 0xAA, 0xAA, 0xAA, 0xFF};

/* What those four pixels are on the screen, in the colours that were last asked for: 16 bytes with no ink, and then
 * the 16 masks through which the line's shade is added. */
static u8 base[32];

/* The grid starts four lines down, so each cell is the lower half of one row of characters and the upper half of the
 * next. */
static void put_lines(u8 *screen) __naked
{
    (void)screen;
    __asm
        push    ix
        ld      ix, #_shades
        ld      de, (_cell_pixels)
        call    1$
        ld      bc, #0xC050     ; Past the end of memory, and on to the next row.
        add     hl, bc
        call    1$
        pop     ix
        ret
1$:     call    2$
2$:     call    3$
3$:     ld      a, (de)
        rrca
        rrca
        rrca
        rrca
        call    4$
        inc     hl
        ld      a, (de)
        call    4$
        ld      bc, #0x07FF
        add     hl, bc
        inc     de
        inc     ix
        ret
4$:     and     a, #15
        jr      nz, 5$
        ld      a, (_base)
        ld      (hl), a
        ret
5$:     push    hl
        ld      hl, #_base
        ld      c, a
        ld      b, #0
        add     hl, bc
        ld      a, (hl)
        ld      c, #16
        add     hl, bc
        ld      c, a
        ld      a, 0 (ix)
        and     a, (hl)
        or      a, c
        pop     hl
        ld      (hl), a
        ret
    __endasm;
}

/* In mode 0 two of a tile's pixels make one, which is a darker pen if they differ. Mode 1 has a bit of each pixel in
 * each nibble. */
static void fill_tables(u8 fine) __naked
{
    (void)fine;
    __asm
        ld      de, #_base
        ld      hl, #_coarse_masks
        ld      b, #16
        or      a, a
        jr      z, 2$
        ld      c, #0
1$:     ld      a, c
        ld      hl, #16
        add     hl, de
        ld      (hl), a
        cpl
        ld      hl, #_paper
        and     a, (hl)
        ld      (de), a
        inc     de
        ld      a, c
        add     a, #0x11
        ld      c, a
        djnz    1$
        ret
2$:     push    bc
        ld      a, (_to_half)
        and     a, (hl)
        ld      bc, (_paper)
        xor     a, c
        push    hl
        ld      bc, #16
        add     hl, bc
        or      a, (hl)
        xor     a, (hl)
        ld      (de), a
        ld      a, (hl)
        ld      h, d
        ld      l, e
        add     hl, bc
        ld      (hl), a
        pop     hl
        inc     hl
        inc     de
        pop     bc
        djnz    2$
        ret
    __endasm;
}

/* That byte, and so many more. */
static void zero(u8 *first, u16 more) __naked
{
    (void)first;
    (void)more;
    __asm
        ld      b, d
        ld      c, e
        ld      d, h
        ld      e, l
        inc     de
        ld      (hl), b
        ldir
        ret
    __endasm;
}

void machine_put(void)
{
    static u8 fine, last_fine, last_ink, last_paper, last_row, last_rows;
    static const u8 *ink, *back;
    fine = cell_y >= coarse_rows;
    if (cell_ink != last_ink || cell_paper != last_paper || fine != last_fine) {
        ink = colours + (u8)((last_ink = cell_ink) * ROLE_BYTES);
        back = colours + (u8)((last_paper = cell_paper) * ROLE_BYTES);
        paper = back[fine ? FINE_PAPER : PAPER];
        to_half = paper ^ (cell_ink == ROLE_BLACK ? back : ink)[HALF];
        fill_tables(last_fine = fine);
        if (fine)
            __builtin_memset(shades, ink[FINE_INK], sizeof shades);
        last_rows = 0;
    }
    if (!fine && (cell_row != last_row || cell_rows != last_rows)) {
        last_row = cell_row;
        last_rows = cell_rows;
        spread(ink);
    }
    put_lines(SCREEN + GRID_TOP * 2048 + cell_y * 80 + (u8)(cell_x * 2));
}

void machine_clear(u8 width)
{
    static u8 *screen, line;
    screen = SCREEN + GRID_TOP * 2048 + cell_y * 80 + (u8)(cell_x * 2);
    for (line = 0; line != 8; line++, screen += 2048) {
        if (line == 8 - GRID_TOP)
            screen += 0xC050; /* Past the end of memory, and on to the next row. */
        zero(screen, (u8)(width * 2 - 1));
    }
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
