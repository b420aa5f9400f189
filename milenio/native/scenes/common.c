/* The short cuts that the scenes share. Each call saves the Z80 a few bytes. */
#include "common.h"

u8 place, seat;
Player *other;

void draw_frame_here(u8 layout, u8 frame)
{
    v_frame = frame;
    draw_at(layout, place);
}

void draw_here(u8 layout)
{
    draw_at(layout, place);
}

/* Makes a player the one whom texts name, and whose pawn and colour are drawn. */
void about(Player *player)
{
    v_name = player->name;
    v_frame = player->profession;
    for (owner = 0; player != players; player--)
        owner++;
}

void about_me(void)
{
    about(me);
}

void set_number(u8 value)
{
    v_number = value;
}

void show_year(void)
{
    v_number = FIRST_YEAR + me->year;
}

void show_points(u16 points)
{
    v_number = points > 99 ? 99 : points;
}

u8 starts(u8 pressed)
{
    return pressed == ' ' || pressed == KEY_ENTER;
}

void draw_heading(u8 words)
{
    v_text = text(words);
    draw(L_HEADING);
}

/* Two buttons take the outer two of the three places. */
void draw_buttons(u8 label, u8 stride)
{
    for (place = seat = 0; place < 3; place += stride) {
        v_text = text(label++);
        set_number(++seat);
        draw_here(place ? L_BUTTON : L_BUTTON_ON);
    }
}
