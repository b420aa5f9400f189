/* What main.c, the rules and the players ask of scenes/: the questions, and the events. No scene calls the rules. */
#ifndef SCENES_H
#define SCENES_H

#include "state.h"

void title(void);
void set_up(void); /* Sets players, kinds and player_count. */

u8 ask_move(void);
u8 ask_draw(void);
u8 ask_talks(void); /* Sets rival and mode. */
u8 ask_hat(Player *lifter);
u8 ask_stop(void);
void ask_gift(void); /* Into three. */

void show_board(void); /* As it now stands for the player in turn, whatever is on the screen. */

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

#endif
