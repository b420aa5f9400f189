/* The three chests: the gifts between years, and the four draws at the end. */
#include "common.h"
#include "../scenes.h"

static const u8 less_keys[] = LESS_KEYS;

static void chest_balls(u8 gift)
{
    v_second = gift;
    set_number(me->chests[place]);
    draw_here(L_CHEST_BALLS);
}

static void lids(u8 lid)
{
    pause(BLINK + 1);
    for (place = 0; place != 3; place++)
        draw_frame_here(L_LID, lid);
}

static void chests(u8 words)
{
    open(PALETTE_CHESTS);
    draw_bar();
    draw_heading(words);
    for (place = 0; place != 3; place++) {
        draw_here(L_CHEST);
        draw_frame_here(L_LID, LID_SHUT);
        chest_balls(0);
    }
}

void ask_gift(void)
{
    static u8 kept, most, pressed;
    chests(T_CHESTS);
    tell(T_CHESTS_STAKE);
    lids(LID_OPENING);
    lids(LID_OPEN);
    prompt(T_ASK_GIFT, T_GIFT_KEYS);
    kept = me->year == YEARS - 1 ? 0 : TOLL_POINTS;
    for (place = 0; place != 3; place++) {
        for (most = largest_gift(place); most && me->counters[place] < (u8)(most + kept);)
            most--;
        three[place] = most;
        draw_here(L_CHEST_SYMBOL);
    }
    for (seat = 0;;) {
        for (place = 0; place != 3; place++) {
            chest_balls(three[place]);
            v_second += v_number;
            draw_here(L_GIFT);
            v_number = me->counters[place] - three[place];
            draw_here(L_GIFT_LEFT);
            draw_here(L_GIFT_LESS);
            set_number(place + 1);
            draw_here(place == seat ? L_GIFT_KEY_ON : L_GIFT_KEY);
        }
        if ((pressed = key()) == KEY_ENTER)
            return;
        for (place = 0; place != 3; place++) {
            most = three[place];
            if (pressed == '0')
                most = 0;
            else if (pressed == (u8)('1' + place))
                most++;
            else if (pressed == less_keys[place])
                most--;
            else
                continue;
            if (pressed != '0')
                seat = place;
            sound(most > largest_gift(place) ? S_REFUSED : (three[place] = most, S_CLICK));
        }
    }
}

void on_donated(void)
{
    no_prompt();
    for (place = 0; place != 3; place++)
        chest_balls(0);
    v_second = three[0] + three[1] + three[2];
    sound(v_second ? S_COINS : S_CLICK);
    show_year();
    if (v_number++ != LAST_YEAR)
        tell(T_DONATED);
    lids(LID_OPENING);
    lids(LID_SHUT);
    pause(MOMENT);
}

static void suspense(u8 layout, u8 ball)
{
    draw_frame(L_DRAWS_FACE, FACE_LOOKING);
    sound(S_DRUM);
    for (seat = 0; seat != DRUM_BEATS; seat++) {
        draw_frame_here(layout, seat & 1 ? BALL_POINTED_AT : BALL_TAKEN);
        pause(MOMENT);
    }
    draw_frame_here(layout, ball - BLACK_BALL);
    draw_frame(L_DRAWS_FACE, ball == WHITE_BALL ? FACE_HAPPY : FACE_SAD);
    sound(ball == WHITE_BALL ? S_WHITE : S_BLACK);
    pause(REVEAL);
}

void on_final(u8 star_ball)
{
    chests(T_DRAWS);
    set_number(me->star);
    draw_frame(L_STAR_DRAW, SYMBOL_STAR);
    tell(T_FINAL);
    pause(READING);
    for (place = 0; place != 3; place++) {
        draw_frame_here(L_LID, LID_OPEN);
        suspense(L_DRAWN_BALL, three[place]);
    }
    if (star_ball)
        suspense(L_STAR_BALL, star_ball);
    if (star_ball == WHITE_BALL)
        return;
    for (place = 0; place != 3 && three[place] == WHITE_BALL;)
        place++;
    v_word = text(star_ball ? T_STAR : T_SCOURGE + place);
    tell(T_FINAL_LOST);
    draw_frame(L_DRAWS_FACE, FACE_SAD);
    sound(S_LOSS);
    pause(READING);
}
