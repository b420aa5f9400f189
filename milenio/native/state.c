/* The game at one moment, as milenio/rules/state.py has it. */
#include "state.h"

Player players[MAX_PLAYERS], *me, *rival;
Calendar *calendar;
u8 kinds[MAX_PLAYERS], player_count, turn, last_ball, white, square, mode, lifted[HATS], three[3];
unsigned long random_state;

u8 below(u8 limit)
{
    u8 top;
    do {
        random_state ^= random_state << 13;
        random_state ^= random_state >> 17;
        random_state ^= random_state << 5;
        top = ((u8 *)&random_state)[3];
    } while ((u8)(top - top % limit) > (u8)-limit);
    return top % limit;
}

/* Rule 18. */
u8 largest_gift(u8 chest)
{
    u8 room = BALLS - me->chests[chest];
    u16 held = me->counters[chest];
    return held < room ? held : room;
}
