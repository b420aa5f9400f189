/* The easy and the normal computer player. They choose as milenio/players/plain.py does, and then press a person's
 * keys, so the scenes need not know who is playing. Where they leave a choice to chance, they draw from the game's
 * generator. The expert's table would not fit. */
#include "computer.h"
#include "scenes.h"
#include "scenes/ui.h"

#define LEAST_AIMING 30 /* Looks at the marker before it may be stopped, so that people see it move. */

static const u8 ways[] = WAYS;
static u8 kind, keys[1 + 3 * BALLS + 1], *next_key, aim, looks;

/* The keys that were planned, and then ENTER. */
static u8 planned_key(void)
{
    return *next_key ? *next_key++ : KEY_ENTER;
}

static u8 aimed_key(void)
{
    if (looks)
        looks--;
    return !looks && ways[marker / (u8)WAY_COLUMNS] == aim ? KEY_ENTER : 0;
}

static void press(u8 digit)
{
    u8 *end = keys;
    while (*end)
        end++;
    *end++ = '0' + digit;
    *end = 0;
}

/* Hands the next question to this player. Returns whether that is a computer. */
static u8 asking(Player *player)
{
    u8 *seat = kinds;
    for (Player *each = players; each != player; each++)
        seat++;
    next_key = keys;
    *keys = 0;
    kind = *seat;
    brisk = kind && kinds[turn];
    if (kind)
        typist = planned_key;
    return kind;
}

static u8 answered(u8 answer)
{
    typist = 0;
    return answer;
}

void begin_turn(void)
{
    brisk = kinds[turn];
    on_turn();
}

static u8 is_ready_to_rush(void)
{
    static u8 c;
    for (c = 0; c != 3; c++)
        if (me->counters[c] < AMPLE_POINTS || (me->year >= LATE_YEAR - FIRST_YEAR && me->chests[c] < AMPLE_CHEST))
            return 0;
    return 1;
}

u8 choose_move(void)
{
    if (asking(me))
        press(kind == EASY ? 1 + below(LONGEST_MOVE) : is_ready_to_rush() ? RUSH_MONTHS : GATHER_MONTHS);
    return answered(ask_move());
}

u8 choose_draw(void)
{
    if (asking(me))
        press(1 + (kind == EASY ? below(2) : last_ball == BLACK_BALL && white < EVEN_ODDS && me->star));
    return answered(ask_draw());
}

u8 choose_talks(void)
{
    static u8 seat, button, others;
    if (asking(me)) {
        others = player_count - 1;
        seat = turn == others ? 0 : turn + 1;
        button = 1 + MODE_PEACE;
        if (kind == EASY) { /* War and then peace with each rival in turn, and last of all walking away. */
            seat = below(others + others + 1);
            if (!(seat & 1))
                button = 1 + MODE_WAR;
            seat >>= 1;
            if (seat == others)
                button = 3;
            if (seat >= turn)
                seat++;
        }
        if (others != 1)
            press(button == 3 ? 0 : seat + 1);
        press(button);
    }
    return answered(ask_talks());
}

u8 choose_hat(Player *lifter)
{
    static u8 hat, left;
    if (asking(lifter)) {
        for (hat = left = 0; hat != HATS; hat++)
            left += !lifted[hat];
        for (left = below(left), hat = 0; lifted[hat] || left--;)
            hat++;
        press(hat + 1);
    }
    return answered(ask_hat(lifter));
}

/* Half the time it misses, and stops at any of the other three ways. */
u8 choose_stop(void)
{
    static u8 missed;
    if (asking(me)) {
        aim = kind == EASY ? below(4) : me->year >= STARS_YEAR - FIRST_YEAR ? EXIT_STARS : EXIT_FORWARD2;
        if (below(2)) {
            missed = below(3);
            aim = missed < aim ? missed : missed + 1;
        }
        looks = LEAST_AIMING;
        typist = aimed_key;
    }
    return answered(ask_stop());
}

/* The chests open with the normal player's gift already set. */
void choose_gift(void)
{
    static u8 chest, points;
    if (asking(me) == EASY) {
        press(0);
        for (chest = 0; chest != 3; chest++)
            for (points = below(largest_gift(chest) + 1); points; points--)
                press(chest + 1);
    }
    ask_gift();
    typist = 0;
}
