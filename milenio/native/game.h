/* The portable core: rules.c decides, scenes.c shows and asks, draw.c and sound.c read the pack of assets. */
#ifndef GAME_H
#define GAME_H

#include "machine.h"

/* ---- rules.c */

#define VISITED 0x80
#define YEARS (LAST_YEAR - FIRST_YEAR + 1)
enum { NO_BALL, BLACK_BALL, WHITE_BALL };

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
extern u8 player_count, turn, last_ball, white, square, mode, lifted[HATS], three[3];
extern unsigned long luck;

u8 largest_gift(u8 chest);
void play(void);

/* ---- scenes.c: the questions, and the events */

u8 ask_move(void);
u8 ask_draw(void);
u8 ask_talks(void); /* Sets rival and mode. */
u8 ask_hat(Player *lifter);
u8 ask_stop(void);
void ask_gift(void); /* Into three. */

void on_turn(void);
void on_moved(u8 origin, u8 months);
void on_declined(void);
void on_ball(u8 ball);
void on_run(u8 ball, u8 counted);
void on_toll(u8 paid, u8 starless); /* The toll is in three. */
void on_donated(void);
void on_hat(u8 hat, u8 found);
void on_tunnel(u8 way, u8 gain);
void on_final(u8 star_ball); /* The chests' balls are in three. */
void on_won(void);

/* ---- draw.c */

/* What a text's {name}, {rival}, {word}, {text}, {n}, {m} and {k} stand for. k also picks frames. */
extern const u8 *strings[4];
#define v_name strings[0]
#define v_rival strings[1]
#define v_word strings[2]
#define v_text strings[3]
extern u16 v_n;
extern u8 v_m, v_k;

#define LONGEST_TEXT 100
extern u8 scratch[LONGEST_TEXT];

const u8 *record(u8 table, u8 index);
const u8 *text(u8 index);
void fill_in(u8 *buffer, const u8 *source);
void draw_at(u8 layout, u8 i);
void draw(u8 layout);
void draw_k(u8 layout, u8 k);

/* ---- sound.c */

void sound(u8 tune);
void sound_tick(void);

#endif
