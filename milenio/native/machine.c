/* The variables of machine.h, which draw.c sets and each machine's file reads. */
#include "machine.h"

u8 cell_x, cell_y, cell_ink, cell_paper, cell_row, cell_rows, border_seat, coarse_rows, scene_ink;
const u8 *cell_pixels;

#ifndef ON_SPECTRUM
u8 shades[8];

void spread(const u8 *ink) __naked
{
    (void)ink;
    __asm
        ld      a, (_cell_rows)
        ld      c, a
        ld      a, (_cell_row)
        add     a, a
        add     a, a
        add     a, a
        ld      de, #_shades
        ld      b, #8
1$:     cp      a, c            ; A is the line, less the rows for each shade that has been passed.
        jr      c, 2$
        sub     a, c
        inc     hl
        jr      1$
2$:     push    af
        ld      a, (hl)
        ld      (de), a
        pop     af
        inc     de
        inc     a
        djnz    1$
        ret
    __endasm;
}
#endif
