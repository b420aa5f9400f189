/* The talks: the table of all players, then the hats. */
#include "common.h"
#include "../scenes.h"

#define EMPTY_HAT 2 /* The frame of the picture `prize` that follows the dove and the missile. */

static u8 line; /* Twice as fine as the table's, times the number of players. */

static void table_row(u8 who)
{
    place = line / (u8)(player_count + player_count) - 1;
    about(other);
    v_number = FIRST_YEAR + other->year;
    v_word = text(T_MONTHS + (other->month ? other->month - 1 : MONTHS));
    draw_here(L_TABLE_ROW);
    for (seat = 0; seat != 3; seat++) {
        show_points(other->counters[seat]);
        v_second = other->chests[seat];
        draw_at(L_TABLE_POINTS, place + place + place + seat);
    }
    set_number(other->star);
    draw_here(L_TABLE_STAR);
    set_number(who + 1);
    if (player_count > 2 && who != turn)
        draw_here(who == !turn ? L_TABLE_KEY_ON : L_TABLE_KEY);
}

u8 ask_talks(void)
{
    static u8 who;
    pause(MOMENT);
    open(PALETTE_CHESTS);
    draw_bar();
    draw_heading(T_TALKS);
    draw(L_TABLE);
    for (who = 0, line = TABLE_LINES, other = players; who != player_count; who++, other++, line += 2 * TABLE_LINES)
        table_row(who);
    about_me();
    tell(T_TALKS_FOUND);
    sound(S_TURN);
    seat = !turn;
    if (player_count > 2) {
        prompt(T_ASK_RIVAL, T_RIVAL_KEYS);
        do {
            place = key();
            seat = place == KEY_ENTER ? !turn : place - '1';
            if (place == '0')
                goto leave;
        } while (seat >= player_count || seat == turn);
    }
    rival = &players[seat];
    v_rival = rival->name;
    prompt(T_ASK_MODE, T_NOTHING);
    draw_buttons(T_MODE, 1);
    mode = digit(1, 3) - 1;
    if (mode != 2)
        return 1;
leave:
    tell(T_WALKED_AWAY);
    return 0;
}

u8 ask_hat(Player *lifter)
{
    static u8 first;
    if (scene != PALETTE_TALKS) {
        open(PALETTE_TALKS);
        draw_bar();
        draw_frame(L_TALKS, mode);
        tell(T_HATS + mode);
        for (place = 0; place != HATS; place++)
            draw_here(L_HAT);
    }
    draw_frame(L_TALKS_FACE, FACE_CALM);
    about_me();
    draw(L_TALKER);
    about(rival);
    draw_at(L_TALKER, 1);
    about(lifter);
    draw_at(L_TALKER_ON, lifter != me);
    set_number(HATS);
    prompt(T_ASK_HAT, T_DIGIT_KEYS);
    for (first = place = 0; place != HATS; place++)
        if (!lifted[place]) {
            set_number(place + 1);
            draw_here(first ? L_HAT_KEY : L_HAT_KEY_ON);
            if (!first)
                first = place + 1;
        }
    while (lifted[place = digit(first, HATS) - 1])
        ;
    return place;
}

void on_hat(u8 hat, u8 found)
{
    place = hat;
    no_prompt();
    draw_frame(L_TALKS_FACE, FACE_LOOKING);
    sound(S_DRUM);
    for (seat = 0; seat != DRUM_BEATS; seat++) {
        draw_here(seat & 1 ? L_HAT_RISING : L_HAT);
        pause(MOMENT);
    }
    draw_frame(L_TALKS_FACE, !found ? FACE_BLINKING : mode == MODE_WAR ? FACE_SAD : FACE_HAPPY);
    draw_frame_here(L_HAT_LIFTED, found ? mode : EMPTY_HAT);
    tell(found ? T_HAT_FOUND + mode : T_HAT_EMPTY);
    sound(!found ? S_STEP : mode == MODE_WAR ? S_MISSILE : S_STAR);
    pause(found ? READING : GLANCE);
}
