/* The game at one moment, as milenio/rules/state.py has it. */
#include "state.h"

Player players[MAX_PLAYERS], *me, *rival;
Calendar *calendar;
u8 player_count, turn, last_ball, white, square, mode, lifted[HATS], three[3];
unsigned long random_state;

/* Rule 18. */
u8 largest_gift(u8 chest)
{
    u8 room = BALLS - me->chests[chest];
    u16 held = me->counters[chest];
    return held < room ? held : room;
}
