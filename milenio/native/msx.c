/* The MSX, through its BIOS alone: that is in page 0 when BLOAD runs a program, and keeps to the video chip's pace. */
#include "machine.h"

#define REGION (*(const u8 *)0x002B)
#define AT_50_HZ 0x80
#define JIFFY (*(volatile u8 *)0xFC9E)

const u8 ay_ports = 0x80;
static const u8 colours[] = COLOURS, borders[] = PALETTES;
static u8 lines[8], lines_ink, lines_paper, jiffy, sixth;

void machine_start(void) __naked
{
    __asm
        xor     a, a
        ld      (0xF3DB), a     ; CLIKSW: no key click
        ld      (0xF3EA), a     ; BAKCLR
        call    0x0072          ; INIGRP: SCREEN 2, with the names in order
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
    set_backdrop(borders[palette]);
}

static void to_vram(const u8 *eight_bytes, u16 address) __naked
{
    (void)eight_bytes;
    (void)address;
    __asm
        ld      bc, #8
        push    ix
        call    0x005C          ; LDIRVM
        pop     ix
        ret
    __endasm;
}

void machine_put(void)
{
    static u16 address;
    if (cell_ink != lines_ink || cell_paper != lines_paper) {
        const u8 *ink = colours + (u8)(cell_ink * 8), *paper = colours + (u8)(cell_paper * 8);
        lines_ink = cell_ink;
        lines_paper = cell_paper;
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
