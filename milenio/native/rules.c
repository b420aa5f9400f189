/* The rules. This follows milenio/rules/engine.py draw for draw, and the tests run the two in lockstep. */
#include "rules.h"
#include "computer.h"
#include "scenes.h"
#include "turn.h"

enum { GOES_ON, TURN_ENDS, GAME_ENDS };

static const signed char tunnel_years[] = TUNNEL_YEARS;

static u8 draw_ball(u8 white_balls)
{
    return below(BALLS) < white_balls ? WHITE_BALL : BLACK_BALL;
}

/* Rule 12. Returns the change that the limits allowed. */
static u8 add_stars(signed char stars)
{
    u8 before = me->star;
    signed char now = before + stars;
    if (now < 0)
        now = 0;
    if (now > MAX_STAR)
        now = MAX_STAR;
    me->star = now;
    return now - before;
}

static void start_year(u8 year)
{
    me->year = year;
    me->month = 0;
    calendar = &me->calendars[year];
}

/* Rules 5 to 7. */
static void shuffle(void)
{
    static u8 last, *symbols;
    symbols = calendar->symbols;
    for (last = 0; last < MONTHS; last++)
        symbols[last] = last % (u8)3;
    while (--last) {
        u8 *other = symbols + below(last + 1), kept = *other;
        *other = symbols[last];
        symbols[last] = kept;
    }
    last = below(MONTHS) + 1;
    calendar->talks = last;
    calendar->tunnel = (u8)(last + below(MONTHS - 1)) % (u8)MONTHS + 1;
}

/* Rules 10 to 12. */
static u8 offer_draw(void)
{
    static u8 ball;
    white = FEWEST_WHITE + below(MOST_WHITE - FEWEST_WHITE + 1);
    if (!choose_draw()) {
        report_declined();
        return TURN_ENDS;
    }
    ball = draw_ball(white);
    if (ball == WHITE_BALL)
        me->counters[square] += WHITE_POINTS;
    report_ball(ball);
    if (ball == last_ball) {
        report_run(ball, add_stars(ball == WHITE_BALL ? 1 : -1));
        return TURN_ENDS;
    }
    last_ball = ball;
    return GOES_ON;
}

/* Rules 20 and 22. */
static void talks(void)
{
    static u8 hidden, hat;
    static Player *lifter;
    if (!choose_talks())
        return;
    hidden = below(HATS);
    for (hat = 0; hat < HATS; hat++)
        lifted[hat] = 0;
    lifter = me;
    while ((hat = choose_hat(lifter)) != hidden) {
        lifted[hat] = 1;
        on_hat(hat, 0);
        lifter = lifter == me ? rival : me;
    }
    for (u16 *points = lifter->counters, *end = points + 3; points != end; points++)
        *points = mode == MODE_WAR ? 0 : *points + DOVE_POINTS;
    on_hat(hat, 1);
}

/* Rules 23 and 24. Returns whether the year changed. */
static u8 tunnel(void)
{
    static u8 way;
    static signed char year;
    way = choose_stop();
    year = me->year + tunnel_years[way];
    if (year < 0)
        year = 0;
    if (year >= YEARS)
        year = YEARS - 1;
    if ((u8)year == me->year) {
        report_tunnel(way, way == EXIT_STARS ? add_stars(TUNNEL_STARS) : 0);
        return 0;
    }
    start_year(year);
    report_tunnel(way, 1);
    return 1;
}

static void pay(void)
{
    u16 *points = me->counters;
    for (u8 *part = three; part != three + 3; part++)
        *points++ -= *part;
}

/* Rules 15 to 19, 25 and 26. */
static u8 year_end(void)
{
    static u8 c, starless, good;
    three[0] = three[1] = three[2] = 0;
    for (c = 0; c < TOLL_POINTS; c++)
        three[below(3)]++;
    starless = me->year == YEARS - 1 && me->star < STAR_TO_LEAVE;
    good = !starless;
    for (c = 0; c < 3; c++)
        if (me->counters[c] < three[c])
            good = 0;
    me->month = 0;
    if (good)
        pay();
    report_toll(good, starless);
    if (!good)
        return TURN_ENDS;
    choose_gift();
    pay();
    for (c = 0; c < 3; c++)
        me->chests[c] += three[c];
    report_gift();
    if (me->year != YEARS - 1) {
        start_year(me->year + 1);
        return GOES_ON;
    }
    for (c = 0; c < 3; c++)
        if ((three[c] = draw_ball(me->chests[c])) == BLACK_BALL)
            good = 0;
    if (good)
        good = draw_ball(me->star);
    report_final(good);
    return good == WHITE_BALL ? GAME_ENDS : TURN_ENDS;
}

/* Rules 7 to 9, and 14. */
static u8 move(void)
{
    static u8 months, origin, month, *symbol;
    months = choose_move();
    origin = me->month;
    month = origin + months;
    if (month > MONTHS) {
        report_move(origin, months);
        return year_end();
    }
    if (!calendar->talks)
        shuffle();
    me->month = month;
    symbol = calendar->symbols + (u8)(month - 1);
    square = *symbol;
    *symbol = square | VISITED;
    report_move(origin, months);
    if (square & VISITED)
        square -= VISITED;
    else if (month == calendar->talks)
        talks();
    else if (month == calendar->tunnel && tunnel())
        return GOES_ON;
    return offer_draw();
}

/* Rules 3 and 13. */
void play(void)
{
    u8 outcome;
    for (turn = 0;; turn = (u8)(turn + 1) % player_count) {
        me = &players[turn];
        calendar = &me->calendars[me->year];
        last_ball = NO_BALL;
        begin_turn();
        while ((outcome = move()) == GOES_ON)
            ;
        if (outcome == GAME_ENDS)
            return;
        end_turn();
    }
}
