/* The easy and the normal computer player, who choose as milenio/players/plain.py does. Where they leave a choice to
 * chance, they draw from the game's generator. At the talks, which are shown, they press a person's keys.
 * The expert's table would not fit. */
#include "computer.h"
#include "scenes.h"
#include "scenes/ui.h"

u8 choose_move(void)
{
    static u8 c;
    if (kinds[turn] == PERSON)
        return ask_move();
    if (kinds[turn] == EASY)
        return 1 + below(LONGEST_MOVE);
    for (c = 0; c != 3; c++)
        if (me->counters[c] < AMPLE_POINTS || (me->year >= LATE_YEAR - FIRST_YEAR && me->chests[c] < AMPLE_CHEST))
            return GATHER_MONTHS;
    return RUSH_MONTHS;
}

u8 choose_draw(void)
{
    if (kinds[turn] == PERSON)
        return ask_draw();
    if (kinds[turn] == EASY)
        return !below(2);
    return last_ball != BLACK_BALL || white >= EVEN_ODDS || !me->star;
}

u8 choose_talks(void)
{
    static u8 seat, button, others;
    if (kinds[turn] != PERSON) {
        others = player_count - 1;
        seat = turn == others ? 0 : turn + 1;
        button = '1' + MODE_PEACE;
        if (kinds[turn] == EASY) { /* War and then peace with each rival in turn, and last of all walking away. */
            seat = below(others + others + 1);
            if (!(seat & 1))
                button = '1' + MODE_WAR;
            seat >>= 1;
            if (seat == others)
                return 0;
            if (seat >= turn)
                seat++;
        }
        show_board();
        planned[0] = others == 1 ? button : '1' + seat;
        planned[1] = others == 1 ? 0 : button;
    }
    return ask_talks();
}

u8 choose_hat(Player *lifter)
{
    static u8 hat, left;
    for (left = 0; players + left != lifter;)
        left++;
    brisk = kinds[left] && kinds[turn];
    if (kinds[left] != PERSON) {
        for (hat = left = 0; hat != HATS; hat++)
            left += !lifted[hat];
        for (left = below(left), hat = 0; lifted[hat] || left--;)
            hat++;
        planned[0] = '1' + hat;
    }
    return ask_hat(lifter);
}

/* Half the time it misses, and stops at any of the other three ways. */
u8 choose_stop(void)
{
    static u8 aim, missed;
    if (kinds[turn] == PERSON)
        return ask_stop();
    aim = kinds[turn] == EASY ? below(4) : me->year >= STARS_YEAR - FIRST_YEAR ? EXIT_STARS : EXIT_FORWARD2;
    if (!below(2))
        return aim;
    missed = below(3);
    return missed < aim ? missed : missed + 1;
}

void choose_gift(void)
{
    static u8 chest, gift, kept;
    if (kinds[turn] == PERSON) {
        ask_gift();
        return;
    }
    kept = me->year == YEARS - 1 ? 0 : TOLL_POINTS;
    for (chest = 0; chest != 3; chest++) {
        gift = largest_gift(chest);
        if (kinds[turn] == EASY)
            gift = below(gift + 1);
        else
            while (gift && me->counters[chest] < (u8)(gift + kept))
                gift--;
        three[chest] = gift;
    }
}
