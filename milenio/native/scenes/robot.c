/* The robot, who is in several scenes. */
#include "common.h"

/* The title has him lower, when place is 1. */
void robot_mood(u8 face, u8 symbol)
{
    v_second = 0;
    draw_here(L_BALLS);
    draw_frame_here(L_FACE, face);
    draw_frame_here(L_NO_ODDS, symbol);
}

void draw_robot(u8 face, u8 white_balls)
{
    set_number(white_balls);
    draw_here(L_ROBOT);
    robot_mood(face, SYMBOL_STAR);
}

void robot_arms(u8 arm)
{
    draw_frame(L_ARM, arm);
    draw(L_OTHER_ARM);
}

void robot_at_rest(void)
{
    robot_arms(ARM_DOWN);
    set_number(place = 0);
    robot_mood(FACE_CALM, SYMBOL_NOTHING);
}
