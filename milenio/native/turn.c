/* A person's turn is shown step by step. A Z80 takes over ten seconds to draw that, so a computer's is played unseen
 * and then summed up on its board. Only its talks and its final draws, which concern everyone, are shown. */
#include "turn.h"
#include "scenes.h"
#include "scenes/common.h"

enum { PASSED, STAR_LOST, STAR_WON, PAIR_DRAWN, HELD_AT_TOLL, SHOWN }; /* The texts summary_end, and none. */

static u8 unseen, first_year, points, tunnelled, ending;

void begin_turn(void)
{
    brisk = unseen = kinds[turn];
    first_year = me->year;
    points = tunnelled = 0;
    if (!unseen) {
        on_turn();
        return;
    }
    pause(GLANCE); /* The board that follows is in this player's colour, and is hand-over enough. */
    sound(S_TURN);
}

void report_move(u8 origin, u8 months)
{
    if (!unseen)
        on_moved(origin, months);
}

void report_declined(void)
{
    ending = PASSED;
    if (!unseen)
        on_declined();
}

void report_ball(u8 ball)
{
    if (!unseen)
        on_ball(ball);
    else if (ball == WHITE_BALL)
        points += WHITE_POINTS;
}

void report_run(u8 ball, u8 counted)
{
    ending = !counted ? PAIR_DRAWN : ball == WHITE_BALL ? STAR_WON : STAR_LOST;
    if (!unseen)
        on_run(ball, counted);
}

void report_toll(u8 paid, u8 starless)
{
    ending = HELD_AT_TOLL;
    if (!unseen)
        on_toll(paid, starless);
}

void report_gift(void)
{
    if (!unseen)
        on_donated();
}

void report_tunnel(u8 way, u8 gain)
{
    tunnelled = 1;
    if (!unseen)
        on_tunnel(way, gain);
}

void report_final(u8 star_ball)
{
    ending = SHOWN;
    if (unseen) {
        show_board();
        skipping = 0;
    }
    on_final(star_ball);
}

void end_turn(void)
{
    if (!unseen || ending == SHOWN)
        return;
    about_me();
    show_year();
    v_second = points;
    v_word = text(T_SUMMARY_END + ending);
    v_rival = text(tunnelled ? T_SUMMARY_TUNNEL : T_NOTHING);
    v_text = text(T_SUMMARY_YEAR + (me->year == first_year ? 0 : me->year > first_year ? 1 : 2));
    tell(T_SUMMARY); /* First, so that it can be read while the board is drawn. */
    show_board();
    sound(ending == STAR_WON ? S_STAR : ending == STAR_LOST || ending == HELD_AT_TOLL ? S_LOSS : S_STEP);
    brisk = skipping = 0;
    pause(READING / 2);
}
