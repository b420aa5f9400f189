/* The rules' questions, put to a person or answered by a computer player. */
#ifndef COMPUTER_H
#define COMPUTER_H

#include "state.h"

u8 choose_move(void);
u8 choose_draw(void);
u8 choose_talks(void); /* Sets rival and mode. */
u8 choose_hat(Player *lifter);
u8 choose_stop(void);
void choose_gift(void); /* Into three. */

#endif
