/* Tunes, from the pack of assets. */
#ifndef SOUND_H
#define SOUND_H

#include "machine.h"

void sound(u8 tune);
/* Moves the sound on by a fiftieth of a second. With an AY the interrupt calls it, so that no drawing holds it up. */
void sound_tick(void);

#if VOICES > 1
/* Whether the music is to play. It waits where it is while this is 0. */
extern volatile u8 music_on;

/* In cpc-ticks.c and msx-ticks.c: they have the interrupt call sound_tick, and stop it again. */
void ticks_start(void);
void ticks_stop(void);
#define set_music(on) (music_on = (on))
#else
#define ticks_start()
#define ticks_stop()
#define set_music(on) ((void)(on))
#endif

#endif
