/* The rules. */
#ifndef RULES_H
#define RULES_H

#include "state.h"

/* Plays from the first turn until the winner's screen is left. */
void play(void);

#endif
