/* The toll at the end of a year. */
#include "common.h"
#include "../scenes.h"

static void walk(u8 to)
{
    for (about_me(); place != to; place++) {
        if (place)
            draw_at(L_TOLL_TRAIL, place - 1);
        draw_here(L_TOLL_PAWN);
        pause(BLINK + 1);
    }
}

/* The sign spins through the three counters, and stops on what is asked. */
static void spin(u8 asked)
{
    sound(S_DRUM);
    for (seat = 0; seat != DRUM_BEATS; seat++) {
        draw_frame_here(L_TOLL_POINT, seat % (u8)3);
        pause(MOMENT);
    }
    draw_frame_here(L_TOLL_POINT, asked);
}

void on_toll(u8 paid, u8 starless)
{
    static u8 first, second;
    first = three[0] ? 0 : three[1] ? 1 : 2;
    second = three[2] ? 2 : three[1] ? 1 : 0;
    open(PALETTE_TOLL);
    show_year();
    v_number++;
    draw_frame(L_TOLL, me->year == YEARS - 1);
    for (place = 0; paid && place != 3; place++)
        me->counters[place] += three[place];
    draw_counters(); /* As they were before paying, or they would give the outcome away. */
    for (place = 0; paid && place != 3; place++)
        me->counters[place] -= three[place];
    tell(T_TOLL_REACHED);
    place = 0;
    walk(AT_BARRIER);
    draw_frame(L_TOLL_FACE, FACE_LOOKING);
    place = 0;
    spin(starless ? SYMBOL_STAR : first);
    place = 1;
    if (!starless)
        spin(second);
    v_word = text(T_COUNTER + first);
    v_rival = text(T_COUNTER + second);
    fill_in(scratch, text(first == second ? T_TOLL_ASKED : T_TOLL_ASKED + 1));
    v_text = scratch;
    show_year();
    tell(starless ? T_TOLL_STARLESS : paid ? T_TOLL_PAID : T_TOLL_UNPAID);
    draw_counters();
    place = AT_BARRIER;
    draw_frame(L_TOLL_FACE, paid ? FACE_HAPPY : FACE_SAD);
    sound(paid ? S_COINS : S_LOSS);
    pause(paid ? REVEAL : READING);
    if (paid) {
        draw(L_TOLL_OPEN);
        walk(PAST_BARRIER);
        pause(GLANCE / 2);
    }
}
