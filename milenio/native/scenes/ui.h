/* What every scene does: tell, pause and ask. This does what milenio/scenes/ui.py does. */
#ifndef UI_H
#define UI_H

#include "../draw.h"
#include "../sound.h"

extern u8 scene, skipping, elapsed;
extern u8 brisk;      /* A computer has the turn, so pauses are half as long. */
extern u8 planned[2]; /* A computer player's next keys, which `key` gives before any other. 0 is none. */

void restart(void); /* In start.s: clears every variable, and runs main again. */

/* Clears the way for a scene. Its low three bits are its palette. */
void open(u8 which);
void tell(u8 story);
void prompt(u8 question, u8 keys);
void no_prompt(void);
void pause(u8 ticks);
/* A key, with letters in upper case, or 0 once so many ticks have passed. */
u8 key_within(u8 ticks);
u8 key(void);
/* A digit from `first` to `last`. ENTER is the first of them. */
u8 digit(u8 first, u8 last);

#endif
