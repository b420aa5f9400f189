/* The variables of machine.h, which draw.c sets and each machine's file reads. */
#include "machine.h"

u8 cell_x, cell_y, cell_ink, cell_paper;
const u8 *cell_pixels;
