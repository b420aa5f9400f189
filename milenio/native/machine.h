/* What the portable core asks of a machine. Each machine's file provides it, and is the only one that knows it. */
#ifndef MACHINE_H
#define MACHINE_H

#include "generated.h"

typedef unsigned char u8;
typedef unsigned int u16;

enum { KEY_RESTART = 3, KEY_RUBOUT = 8, KEY_ENTER = 13, KEY_ENYE = 1 };

/* The cell that machine_put draws: its place on the grid, its eight lines, and the roles of its ink and paper. */
extern u8 cell_x, cell_y, cell_ink, cell_paper;
extern const u8 *cell_pixels;
/* It is this row of something so many rows high, down the whole of which the ink's shades are spread. */
extern u8 cell_row, cell_rows;
/* Whose colour the border has, from 1; or 0 for the palette's own. */
extern u8 border_seat;
/* On the CPC, how many rows are in mode 0, and pen 3's colour above the panel, as the gate array takes it. */
extern u8 coarse_rows, scene_ink;

/* Fills `shades` with the one of an ink's eight that each line of the cell takes. */
extern u8 shades[8];
void spread(const u8 *ink);

void machine_start(void);
void machine_palette(u8 palette);
void machine_put(void);
/* On the MSX and the CPC: makes so many cells black, from that one to the right. */
void machine_clear(u8 width);
/* On the MSX: makes the cell a quarter of a sprite, counting down and then across. Quarter 0 begins a new one. */
void machine_sprite(u8 quarter);
/* A key that has been pressed, or 0. It does not wait. */
u8 machine_key(void);
/* Waits for the next 50 Hz tick, and returns how many have passed since the last call. */
u8 machine_wait(void);
/* A period of 0 is noise, and a volume of 0 silence. */
void machine_voice(u8 voice, u16 period, u8 volume);

#endif
