/* The MSX, through its BIOS alone: that is in page 0 when BLOAD runs a program, and keeps to the video chip's pace. */
#include "machine.h"

#define REGION (*(const u8 *)0x002B)
#define AT_50_HZ 0x80
#define SPRITES 16
#define SPRITE_ATTRIBUTES 0x1B00
#define SPRITE_PATTERNS 0x3800
#define JIFFY (*(volatile u8 *)0xFC9E)

const u8 ay_ports = 0x80;
static const u8 colours[] = COLOURS, borders[] = PALETTES, seat_borders[] = SEAT_BORDERS;
static u8 lines[8], lines_ink, lines_paper, lines_row, lines_rows, jiffy, sixth;

/* For each sprite, the column and the row of its last cell, or 0 if it is not shown; and how many are on each row. */
static u8 sprite_x[SPRITES], sprite_y[SPRITES], sprites_on[24];

void machine_start(void) __naked
{
    __asm
        xor     a, a
        ld      (0xF3DB), a     ; CLIKSW: no key click
        ld      (0xF3EA), a     ; BAKCLR
        call    0x0072          ; INIGRP: SCREEN 2, with the names in order and every sprite below the screen
        ld      a, (0xF3E0)     ; RG1SAV
        and     a, #0xFC
        or      a, #2           ; Sprites of 16 by 16
        ld      b, a
        ld      c, #1
        call    0x0047          ; WRTVDP
        jp      0x0156          ; KILBUF
    __endasm;
}

static void set_backdrop(u8 colour) __naked
{
    (void)colour;
    __asm
        ld      b, a
        ld      c, #7
        jp      0x0047          ; WRTVDP
    __endasm;
}

void machine_palette(u8 palette)
{
    set_backdrop(border_seat ? seat_borders[border_seat - 1] : borders[palette]);
}

static void to_vram(const u8 *eight_bytes, u16 address) __naked
{
    (void)eight_bytes;
    (void)address;
    __asm
        ld      bc, #8
copy:   push    ix
        call    0x005C          ; LDIRVM
        pop     ix
        ret
    __endasm;
}

static void four_to_vram(const u8 *bytes, u16 address) __naked
{
    (void)bytes;
    (void)address;
    __asm
        ld      bc, #4
        jr      copy
    __endasm;
}

/* Takes away any sprite over the cell. */
static void uncover(void)
{
    static const u8 hidden[] = {209, 0, 0, 0};
    static u8 slot, row;
    for (slot = 0; slot != SPRITES; slot++)
        if ((row = sprite_y[slot]) && (u8)(row - cell_y) < 2 && (u8)(sprite_x[slot] - cell_x) < 2) {
            sprite_y[slot] = 0;
            sprites_on[row]--;
            sprites_on[--row]--;
            four_to_vram(hidden, SPRITE_ATTRIBUTES + (u8)(slot * 4));
        }
}

void machine_sprite(u8 quarter)
{
    static u8 slot, attributes[4];
    if (!quarter) {
        for (slot = 0; slot != SPRITES - 1 && sprite_y[slot];)
            slot++;
        sprite_x[slot] = cell_x + 1;
        sprite_y[slot] = cell_y + 1;
        sprites_on[cell_y]++;
        sprites_on[(u8)(cell_y + 1)]++;
        attributes[0] = cell_y * 8 - 1;
        attributes[1] = cell_x * 8;
        attributes[2] = slot * 4;
        attributes[3] = colours[(u8)(cell_ink * 16 + 15)];
    }
    to_vram(cell_pixels, SPRITE_PATTERNS + (u8)(slot * 4 + quarter) * 8);
    if (quarter == 3)
        four_to_vram(attributes, SPRITE_ATTRIBUTES + attributes[2]);
}

static void blacken(u16 address, u16 count) __naked
{
    (void)address;
    (void)count;
    __asm
        ld      b, d
        ld      c, e
        ld      a, #0x11
        jp      0x0056          ; FILVRM
    __endasm;
}

/* Black ink on black paper, whatever the pattern. */
void machine_clear(u8 width)
{
    blacken(0x2000 + (cell_y << 8 | (u8)(cell_x * 8)), width * 8);
    for (; width-- && sprites_on[cell_y]; cell_x++)
        uncover();
}

void machine_put(void)
{
    static u16 address;
    if (sprites_on[cell_y])
        uncover();
    if (cell_ink != lines_ink || cell_paper != lines_paper || cell_row != lines_row || cell_rows != lines_rows) {
        const u8 *ink = shades, *paper = colours + 8 + (u8)(cell_paper * 16);
        spread(colours + (u8)(cell_ink * 16));
        lines_ink = cell_ink;
        lines_paper = cell_paper;
        lines_row = cell_row;
        lines_rows = cell_rows;
        for (u8 *line = lines; line != lines + 8; line++)
            *line = *ink++ << 4 | *paper++;
    }
    address = cell_y << 8 | (u8)(cell_x * 8);
    to_vram(cell_pixels, address);
    to_vram(lines, address + 0x2000);
}

u8 machine_key(void) __naked
{
    __asm
        call    0x00B7          ; BREAKX: CTRL and STOP
        jr      nc, 2$
1$:     call    0x00B7
        jr      c, 1$
        ld      a, #3           ; KEY_RESTART
        ret
2$:     ei
        call    0x009C          ; CHSNS
        ld      a, #0
        ret     z
        call    0x009F          ; CHGET
        ld      b, a
        or      a, #1
        cp      a, #0xA5        ; Either case of the N with a tilde
        ld      a, #1           ; KEY_ENYE
        ret     z
        ld      a, b
        cp      a, #8           ; Lower codes are of no use here.
        ret     nc
        xor     a, a
        ret
    __endasm;
}

/* A 60 Hz machine drops one interrupt in six. */
u8 machine_wait(void)
{
    u8 passed = 0, now = JIFFY;
    if ((u8)(now - jiffy) > 8)
        jiffy = now;
    while (!passed || jiffy != JIFFY)
        if (jiffy != JIFFY) {
            jiffy++;
            if (REGION & AT_50_HZ || ++sixth != 6)
                passed++;
            else
                sixth = 0;
        }
    return passed;
}

void ay_write(u8 reg, u8 value) __naked
{
    (void)reg;
    (void)value;
    __asm
        ld      e, l
        jp      0x0093          ; WRTPSG
    __endasm;
}
