/* What the rules tell of a turn. Each does as its on_ namesake in scenes.h, or notes it for the turn's summary. */
#ifndef TURN_H
#define TURN_H

#include "state.h"

void begin_turn(void);
void report_move(u8 origin, u8 months);
void report_declined(void);
void report_ball(u8 ball);
void report_run(u8 ball, u8 counted);
void report_toll(u8 paid, u8 starless);
void report_gift(void);
void report_tunnel(u8 way, u8 gain);
void report_final(u8 star_ball);
void end_turn(void);

#endif
