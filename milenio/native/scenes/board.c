/* The robot and his ten balls, beside the calendar and the counters. */
#include "common.h"
#include "../scenes.h"

#define BLANK_PAGE 3 /* The frame of the picture `page` that follows the three counters. */

#define HANDED_OVER (YEARS + 1) /* In place of a year: all but the calendar is up. */

static u8 shown_year;

void draw_bar(void)
{
    static u8 year;
    about_me();
    border_seat = turn + 1;
    machine_palette(scene & 7);
    draw(L_BAR);
    place = MAX_PLAYERS - player_count;
    for (year = 0; year != YEARS; year++, place++) {
        for (seat = 0, other = players; seat != player_count; seat++, other++)
            if (other->year == year) {
                about(other);
                draw_here(L_RUNNER);
                place++;
            }
        draw_here(L_RACE_STEP);
    }
    about_me();
}

/* The robot and the bar, with nothing beside them. */
static void company(void)
{
    if (scene == PALETTE_BOARD)
        draw(L_CALENDAR);
    else {
        open(PALETTE_BOARD);
        draw(L_ROBOT);
    }
    draw_bar();
    robot_at_rest();
}

void draw_counters(void)
{
    for (place = 0; place != 3; place++) {
        show_points(me->counters[place]);
        draw_here(L_COUNTER);
        set_number(me->chests[place]);
        draw_here(L_COUNTER_CHEST);
    }
    set_number(me->star);
    place = scene != PALETTE_BOARD;
    draw_frame_here(L_STAR_COUNTER, SYMBOL_STAR);
}

/* A month, or the place before January, with the pawn or without. */
static void draw_month(u8 month, u8 here)
{
    place = month - 1;
    if (month) {
        u8 symbol = calendar->symbols[place];
        draw_frame_here(L_MONTH, symbol & VISITED ? symbol - VISITED : BLANK_PAGE);
    }
    about_me();
    if (!month)
        draw(here ? L_START_PAWN : L_NO_START_PAWN);
    else if (here)
        draw_here(L_MONTH_PAWN);
}

static void board(void)
{
    if (scene == PALETTE_BOARD && shown_year == me->year)
        goto done;
    if (scene == PALETTE_BOARD && shown_year == HANDED_OVER) {
        draw(L_CALENDAR);
        draw_frame(L_FACE, FACE_CALM);
        draw_frame(L_ARM, ARM_DOWN);
        about_me();
    } else
        company();
    shown_year = me->year;
    draw(L_SKYLINE);
    show_year();
    draw(L_YEAR);
    for (seat = 0; seat <= MONTHS; seat++)
        draw_month(seat, seat == me->month);
    draw_counters();
done:
    about_me();
}

void show_board(void)
{
    shown_year = YEARS;
    board();
}

void on_turn(void)
{
    pause(GLANCE / 2);
    sound(S_TURN);
    company();
    draw_frame(L_FACE, FACE_HAPPY);
    draw_frame(L_ARM, ARM_UP);
    about_me();
    draw(L_HANDOVER);
    skipping = 0; /* A key that hurried the last turn must not hide whose this is. */
    pause(HANDOVER);
    shown_year = HANDED_OVER;
}

u8 ask_move(void)
{
    static u8 month;
    board();
    set_number(LONGEST_MOVE);
    prompt(T_ASK_MOVE, T_DIGIT_KEYS);
    for (seat = 1, place = me->month; seat <= LONGEST_MOVE && place <= MONTHS; seat++, place++) {
        set_number(seat);
        draw_here(place == MONTHS ? (seat == 1 ? L_LEAVE_ON : L_LEAVE) : seat == 1 ? L_STEP_ON : L_STEP);
    }
    seat = digit(1, LONGEST_MOVE);
    draw(L_NO_LEAVE);
    for (month = me->month + LONGEST_MOVE; month != me->month; month--)
        if (month <= MONTHS)
            draw_month(month, 0);
    no_prompt();
    return seat;
}

void on_moved(u8 origin, u8 months)
{
    robot_at_rest();
    for (seat = origin; months-- && seat <= MONTHS; pause(BLINK + 1)) {
        draw_month(seat, 0);
        if (seat++ != MONTHS)
            draw_month(seat, 1);
        sound(S_STEP);
    }
}

u8 ask_draw(void)
{
    board();
    set_number(white);
    v_second = 0;
    draw(L_BALLS);
    place = white;
    draw_frame_here(L_ODDS, square);
    v_word = text(T_COUNTER + square);
    seat = me->star == (last_ball == WHITE_BALL ? MAX_STAR : 0) ? T_ODDS_LAST - 1 : T_ODDS_AFTER - 1;
    tell(last_ball ? seat + last_ball : T_ODDS);
    prompt(T_ASK_DRAW, T_NOTHING);
    draw_buttons(T_DRAW, 2);
    seat = digit(1, 2);
    no_prompt();
    return seat == 1;
}

void on_declined(void)
{
    tell(T_DECLINED);
}

void on_ball(u8 ball)
{
    static u8 is_white;
    is_white = ball - BLACK_BALL;
    place = is_white ? me->month % white : white + me->month % (u8)(BALLS - white);
    place += BALLS - BALL_HOPS - 1;
    draw_frame(L_FACE, FACE_LOOKING);
    draw_frame(L_ARM, ARM_UP);
    seat = BALL_HOPS;
    do {
        place = (u8)(place + 1) % (u8)BALLS;
        draw_frame_here(L_BALL, BALL_POINTED_AT);
        sound(S_CLICK);
        pause(seat ? BLINK : MOMENT);
        draw_frame_here(L_BALL, seat ? place < white : BALL_TAKEN);
    } while (seat--);
    draw_frame(L_ARM, ARM_HOLDING);
    draw_frame(L_HELD_BALL, is_white);
    draw_frame(L_FACE, is_white ? FACE_HAPPY : FACE_SAD);
    if (ball != last_ball)
        tell(T_BALL + is_white);
    draw_counters();
    sound(is_white ? S_WHITE : S_BLACK);
    pause(2 * MOMENT);
}

void on_run(u8 ball, u8 counted)
{
    static u8 is_white;
    is_white = ball - BLACK_BALL;
    if (counted) {
        draw(L_STAR_CARD);
        draw_frame(L_FACE, FACE_LOOKING);
        sound(S_DRUM);
        for (seat = 0; seat != DRUM_BEATS; seat++) {
            draw_frame(L_BIG_STAR, seat & 1 ? SYMBOL_NOTHING : SYMBOL_STAR);
            pause(MOMENT);
        }
        draw(is_white ? L_STAR_WON : L_STAR_LOST);
        draw_frame(L_FACE, is_white ? FACE_HAPPY : FACE_SAD);
    }
    seat = is_white;
    v_word = text(T_FEAT + me->profession);
    tell(seat ? (counted ? T_STAR_WON : T_STAR_FULL) : counted ? T_STAR_LOST : T_STAR_NONE);
    draw_frame(L_NO_ODDS, SYMBOL_STAR);
    draw_frame(L_OTHER_ARM, seat);
    draw_counters();
    sound(seat ? S_STAR : S_LOSS);
    pause(READING);
}
