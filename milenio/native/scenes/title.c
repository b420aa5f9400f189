/* The title screen. */
#include "common.h"
#include "../scenes.h"

void title(void)
{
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
    }
    sound(S_CLICK);
    draw(L_CLEAR);
    machine_palette(PALETTE_BOARD);
    draw(L_PANEL);
}
