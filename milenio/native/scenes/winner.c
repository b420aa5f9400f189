/* The year 2000. */
#include "common.h"
#include "../scenes.h"

void on_won(void)
{
    open(PALETTE_BOARD + 2 * ANOTHER);
    about_me();
    draw(L_WINNER);
    place = 0;
    draw_robot(FACE_HAPPY, BALLS);
    tell(T_ENDING + me->profession);
    prompt(T_WON, T_AGAIN);
    sound(S_WINNER);
    while (machine_key()) /* Keys that were meant to skip the draws must not close this. */
        ;
    skipping = 0;
    pause(GLANCE);
    for (seat = 1;; seat++) {
        robot_arms((u8)(seat + 1) >> 1 & 1);
        for (place = 0; place != 2; place++)
            draw_frame_here(L_FIREWORK, (seat + place) & 3);
        if (starts(key_within(MOMENT)))
            return;
    }
}
