/* What the scenes share. Where things go is in the layouts; a scene says only when. */

#ifndef COMMON_H
#define COMMON_H

#include "../state.h"
#include "ui.h"

#define ANOTHER 8 /* Added to a palette, tells apart the scenes that share it. */

/* ---- common.c */

/* Working variables, which any scene may overwrite: the Z80 reaches these faster than ones on the stack.
 * `place` is the place in a layout's grid that the calls ending in _here draw at. */
extern u8 place, seat;
extern Player *other;

void draw_here(u8 layout);
void draw_frame_here(u8 layout, u8 frame);
void draw_heading(u8 words);
void draw_buttons(u8 label, u8 stride);
void about(Player *player);
void about_me(void);
void set_number(u8 value);
void show_year(void);
void show_points(u16 points);
u8 starts(u8 pressed); /* Whether the key is SPACE or ENTER. */

/* ---- robot.c */

void draw_robot(u8 face, u8 white_balls);
void robot_mood(u8 face, u8 symbol);
void robot_arms(u8 arm);
void robot_at_rest(void);

/* ---- board.c */

/* Whose turn it is, in their colour, and a marker for everyone on the way to 2000. */
void draw_bar(void);
void draw_counters(void);

#endif
