/* The title screen. */
#include "common.h"
#include "../scenes.h"

#define STEPS_A_TUNE 10 /* Five blinks take as long as the tune and a breath. */

void title(void)
{
    static u8 steps;
    machine_palette(PALETTE_TITLE);
    draw(L_TITLE);
    place = 1;
    draw_robot(FACE_CALM, 5);
    for (place = 0; place != 4; place++)
        draw_here(L_TITLE_SYMBOL);
    draw(L_TITLE_KEYS);
    sound(S_TITLE);
    for (place = 1; !starts(key_within(seat ? 6 : 120));) {
        seat ^= FACE_BLINKING;
        draw_frame_here(L_FACE, seat);
        if (++steps == STEPS_A_TUNE) {
            steps = 0;
            sound(S_TITLE);
        }
    }
    sound(S_CLICK);
    draw(L_CLEAR);
    machine_palette(PALETTE_PAGE);
    draw(L_PANEL);
}
