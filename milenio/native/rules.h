/* The rules. */
#ifndef RULES_H
#define RULES_H

#include "state.h"

/* Plays from the first turn until the player in turn has won. */
void play(void);

#endif
