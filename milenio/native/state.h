/* The game at one moment. The rules change it and the scenes show it. */
#ifndef STATE_H
#define STATE_H

#include "machine.h"

#define VISITED 0x80
#define YEARS (LAST_YEAR - FIRST_YEAR + 1)
enum { NO_BALL, BLACK_BALL, WHITE_BALL };
enum { PERSON, EASY, NORMAL }; /* Who plays a seat. The last two are also the keys that choose them. */

typedef struct {
    u8 talks, tunnel; /* Months, from 1. They are 0 until the calendar is shuffled. */
    u8 symbols[MONTHS];
} Calendar;

typedef struct {
    u8 year; /* From FIRST_YEAR. */
    u8 month, star, profession;
    u8 chests[3];
    u16 counters[3];
    u8 name[NAME_LENGTH + 1];
    Calendar calendars[YEARS];
} Player;

extern Player players[MAX_PLAYERS], *me, *rival;
extern Calendar *calendar;
extern u8 kinds[MAX_PLAYERS], player_count, turn, last_ball, white, square, mode, lifted[HATS], three[3];
extern unsigned long random_state;

/* A number from 0 to limit - 1, as milenio/rules/generator.py draws it. */
u8 below(u8 limit);
u8 largest_gift(u8 chest);

#endif
