/* Tunes, from the pack of assets. */
#ifndef SOUND_H
#define SOUND_H

#include "machine.h"

void sound(u8 tune);
void sound_tick(void);

#endif
