/* The scenes, in the order of milenio/scenes/. Where things go is in the layouts, and this is only when. */
#include "ui.h"

#define ANOTHER 8 /* Tells apart the scenes that share a palette. */
#define EMPTY_HAT 2
#define BLANK_PAGE 3

static u8 c, seat;
static Player *other;

static void draw_ki(u8 layout, u8 k)
{
    v_k = k;
    draw_at(layout, c);
}

static void draw_c(u8 layout)
{
    draw_at(layout, c);
}

/* Makes a player the one whom texts name, and whose pawn is drawn. */
static void about(Player *player)
{
    v_name = player->name;
    v_k = player->profession;
}

static void about_me(void)
{
    about(me);
}

static void set_n(u8 n)
{
    v_n = n;
}

static void show_year(void)
{
    v_n = FIRST_YEAR + me->year;
}

static void show_points(u16 points)
{
    v_n = points > 99 ? 99 : points;
}

static u8 starts(u8 pressed)
{
    return pressed == ' ' || pressed == KEY_ENTER;
}

/* ---- The robot */

/* The title has him lower, when c is 1. */
static void robot_mood(u8 face, u8 symbol)
{
    v_m = 0;
    draw_c(L_BALLS);
    draw_ki(L_FACE, face);
    draw_ki(L_NO_ODDS, symbol);
}

static void host(u8 face, u8 white_balls)
{
    set_n(white_balls);
    draw_c(L_ROBOT);
    robot_mood(face, SYMBOL_STAR);
}

static void arms(u8 arm)
{
    draw_k(L_ARM, arm);
    draw(L_OTHER_ARM);
}

static void robot_at_rest(void)
{
    arms(ARM_DOWN);
    set_n(c = 0);
    robot_mood(FACE_CALM, SYMBOL_NOTHING);
}

/* ---- The title and the set-up */

static void title(void)
{
    machine_palette(PALETTE_TITLE);
    draw(L_TITLE);
    c = 1;
    host(FACE_CALM, 5);
    for (c = 0; c != 4; c++)
        draw_c(L_TITLE_SYMBOL);
    draw(L_TITLE_KEYS);
    sound(S_TITLE);
    for (c = 1; !starts(key_within(seat ? 6 : 120));) {
        seat ^= FACE_BLINKING;
        draw_ki(L_FACE, seat);
    }
    sound(S_CLICK);
    draw(L_CLEAR);
    draw(L_PANEL);
}

static void desk(u8 face)
{
    open(PALETTE_BOARD + ANOTHER);
    draw(L_SETUP);
    c = 0;
    host(face, 5);
}

static u8 is_taken(void)
{
    for (Player *earlier = players; earlier != other; earlier++) {
        const u8 *mine = other->name, *theirs = earlier->name;
        for (; *mine == *theirs; mine++, theirs++)
            if (!*mine)
                return 1;
    }
    return 0;
}

static void ask_name(void)
{
    static u8 typed[NAME_LENGTH + 1], length, pressed;
    desk(FACE_CALM);
    set_n(seat + 1);
    draw(L_NAME);
    for (c = 0; c != seat; c++) {
        about(&players[c]);
        draw_c(L_ENTERED);
    }
    tell(T_ASK_NAME);
    prompt(T_NAME_KEYS, T_NOTHING);
    for (length = 0;;) {
        other->name[length] = 0;
        for (c = 0; c != NAME_LENGTH; c++)
            typed[c] = c < length ? other->name[c] : LETTER_BLANK;
        v_name = typed;
        draw(L_NAME_TYPED);
        pressed = key();
        if (pressed == KEY_ENTER && length) {
            if (!is_taken())
                return;
            tell(T_NAME_TAKEN);
            sound(S_REFUSED);
        } else if (pressed == KEY_RUBOUT && length)
            length--;
        else if (length != NAME_LENGTH && ((u8)(pressed - 'A') < 26 || pressed == KEY_ENYE)) {
            other->name[length++] = pressed == KEY_ENYE ? LETTER_ENYE : pressed + (LETTER_A - 'A');
            sound(S_CLICK);
        }
    }
}

static void set_up(void)
{
    desk(FACE_HAPPY);
    draw(L_COUNT);
    for (c = 0; c <= MAX_PLAYERS - MIN_PLAYERS; c++) {
        set_n(c + MIN_PLAYERS);
        draw_c(L_COUNT_CHOICE);
    }
    draw_k(L_COUNT_POINTER, 0);
    tell(T_WELCOME);
    prompt(T_COUNT_KEYS, T_NOTHING);
    player_count = digit(MIN_PLAYERS, MAX_PLAYERS);
    for (seat = 0, other = players; seat != player_count; seat++, other++) {
        ask_name();
        open(PALETTE_BOARD + ANOTHER);
        for (c = 0; c != PROFESSIONS; c++) {
            set_n(c + 1);
            draw_c(L_PROFESSION);
            draw_c(c ? L_PROFESSION_KEY : L_PROFESSION_KEY_ON);
        }
        about(other);
        draw(L_PROFESSION_SHOWN);
        tell(T_ASK_PROFESSION);
        prompt(T_DIGIT_KEYS, T_NOTHING);
        other->profession = digit(1, PROFESSIONS) - 1;
    }
    tell(T_BEGIN);
}

/* ---- The board */

static u8 shown_year;

static void bar(void)
{
    about_me();
    draw(L_BAR);
    for (c = 0, other = players; c != player_count; c++, other++) {
        about(other);
        draw_at(L_RUNNER, other->year);
    }
    about_me();
    draw_at(L_RUNNER_IN_TURN, me->year);
}

static void counters(void)
{
    for (c = 0; c != 3; c++) {
        show_points(me->counters[c]);
        draw_c(L_COUNTER);
        set_n(me->chests[c]);
        draw_c(L_COUNTER_CHEST);
    }
    set_n(me->star);
    draw_c(L_COUNTER);
}

/* A month, or the place before January, with the pawn or without. */
static void place(u8 month, u8 here)
{
    c = month - 1;
    if (month) {
        u8 symbol = calendar->symbols[c];
        draw_ki(L_MONTH, symbol & VISITED ? symbol - VISITED : BLANK_PAGE);
    }
    about_me();
    if (!month)
        draw(here ? L_START_PAWN : L_NO_START_PAWN);
    else if (here)
        draw_c(L_MONTH_PAWN);
}

static void board(void)
{
    if (scene != PALETTE_BOARD) {
        open(PALETTE_BOARD);
        draw(L_ROBOT);
    } else if (shown_year == me->year)
        goto run;
    shown_year = me->year;
    bar();
    robot_at_rest();
    show_year();
    draw(L_YEAR);
    for (seat = 0; seat <= MONTHS; seat++)
        place(seat, seat == me->month);
    counters();
run:
    draw_k(L_RUN, last_ball);
    about_me();
}

void on_turn(void)
{
    pause(GLANCE / 2);
    sound(S_TURN);
    shown_year = YEARS;
}

u8 ask_move(void)
{
    board();
    set_n(LONGEST_MOVE);
    prompt(T_ASK_MOVE, T_DIGIT_KEYS);
    for (seat = 1, c = me->month; seat <= LONGEST_MOVE && c <= MONTHS; seat++, c++) {
        set_n(seat);
        draw_c(c == MONTHS ? (seat == 1 ? L_LEAVE_ON : L_LEAVE) : seat == 1 ? L_STEP_ON : L_STEP);
    }
    seat = digit(1, LONGEST_MOVE);
    draw(L_NO_LEAVE);
    for (c = me->month; c != MONTHS; c++)
        draw_c(L_NO_STEP);
    no_prompt();
    return seat;
}

void on_moved(u8 origin, u8 months)
{
    robot_at_rest();
    for (seat = origin; months-- && seat <= MONTHS; pause(BLINK + 1)) {
        place(seat, 0);
        if (seat++ != MONTHS)
            place(seat, 1);
        sound(S_STEP);
    }
}

/* Two buttons take the outer two of the three places. */
static void buttons(u8 label, u8 stride)
{
    for (c = seat = 0; c < 3; c += stride) {
        v_text = text(label++);
        set_n(++seat);
        draw_c(c ? L_BUTTON : L_BUTTON_ON);
    }
}

u8 ask_draw(void)
{
    board();
    set_n(white);
    v_m = 0;
    draw(L_BALLS);
    draw_k(L_ODDS, square);
    v_word = text(T_COUNTER + square);
    tell(last_ball ? T_ODDS_AFTER - 1 + last_ball : T_ODDS);
    prompt(T_ASK_DRAW, T_NOTHING);
    buttons(T_DRAW, 2);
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
    c = is_white ? me->month % white : white + me->month % (u8)(BALLS - white);
    c += BALLS - BALL_HOPS - 1;
    draw_k(L_FACE, FACE_LOOKING);
    draw_k(L_ARM, ARM_UP);
    seat = BALL_HOPS;
    do {
        c = (u8)(c + 1) % (u8)BALLS;
        draw_ki(L_BALL, BALL_POINTED_AT);
        sound(S_CLICK);
        pause(seat ? BLINK : MOMENT);
        draw_ki(L_BALL, seat ? c < white : BALL_TAKEN);
    } while (seat--);
    draw_k(L_ARM, ARM_HOLDING);
    draw_k(L_HELD_BALL, is_white);
    draw_k(L_FACE, is_white ? FACE_HAPPY : FACE_SAD);
    if (ball != last_ball)
        tell(T_BALL + is_white);
    counters();
    sound(is_white ? S_WHITE : S_BLACK);
    pause(2 * MOMENT);
}

void on_run(u8 ball, u8 counted)
{
    seat = ball - BLACK_BALL;
    v_word = text(T_FEAT + me->profession);
    tell(seat ? (counted ? T_STAR_WON : T_STAR_FULL) : counted ? T_STAR_LOST : T_STAR_NONE);
    draw_k(L_NO_ODDS, SYMBOL_STAR);
    draw_k(L_OTHER_ARM, seat);
    counters();
    sound(seat ? S_STAR : S_LOSS);
    pause(READING / 2);
}

/* ---- The toll */

static void walk(u8 to)
{
    for (about_me(); c != to; c++) {
        if (c)
            draw_at(L_TOLL_TRAIL, c - 1);
        draw_c(L_TOLL_PAWN);
        pause(BLINK + 1);
    }
}

void on_toll(u8 paid, u8 starless)
{
    static u8 first, second;
    first = three[0] ? 0 : three[1] ? 1 : 2;
    second = three[2] ? 2 : three[1] ? 1 : 0;
    open(PALETTE_TOLL);
    show_year();
    v_n++;
    draw(L_TOLL);
    counters();
    draw_k(L_TOLL_POINT, starless ? SYMBOL_STAR : first);
    c = 1;
    if (!starless)
        draw_ki(L_TOLL_POINT, second);
    v_word = text(T_COUNTER + first);
    v_rival = text(T_COUNTER + second);
    fill_in(scratch, text(first == second ? T_TOLL_ASKED : T_TOLL_ASKED + 1));
    v_text = scratch;
    show_year();
    tell(starless ? T_TOLL_STARLESS : paid ? T_TOLL_PAID : T_TOLL_UNPAID);
    c = 0;
    walk(AT_BARRIER);
    draw_k(L_TOLL_FACE, paid ? FACE_HAPPY : FACE_SAD);
    sound(paid ? S_COINS : S_LOSS);
    pause(paid ? GLANCE : READING);
    if (paid) {
        draw(L_TOLL_OPEN);
        walk(PAST_BARRIER);
        pause(GLANCE / 2);
    }
}

/* ---- The chests, and the four draws */

static void chest_balls(u8 gift)
{
    v_m = gift;
    set_n(me->chests[c]);
    draw_c(L_CHEST_BALLS);
}

static void lids(u8 lid)
{
    pause(BLINK + 1);
    for (c = 0; c != 3; c++)
        draw_ki(L_LID, lid);
}

static void heading(u8 words)
{
    v_text = text(words);
    draw(L_HEADING);
}

static void chests(u8 words)
{
    open(PALETTE_CHESTS);
    heading(words);
    for (c = 0; c != 3; c++) {
        draw_c(L_CHEST);
        draw_ki(L_LID, LID_SHUT);
        chest_balls(0);
    }
}

void ask_gift(void)
{
    static u8 kept, most, pressed;
    chests(T_CHESTS);
    lids(LID_OPENING);
    lids(LID_OPEN);
    prompt(T_ASK_GIFT, T_GIFT_KEYS);
    kept = me->year == YEARS - 1 ? 0 : TOLL_POINTS;
    for (c = 0; c != 3; c++) {
        for (most = largest_gift(c); most && me->counters[c] < (u8)(most + kept);)
            most--;
        three[c] = most;
        draw_c(L_CHEST_SYMBOL);
    }
    for (seat = 0;;) {
        for (c = 0; c != 3; c++) {
            chest_balls(three[c]);
            v_n = me->counters[c] - v_m;
            draw_ki(L_GIFT, c + 1);
            if (c == seat)
                draw_c(L_GIFT_ON);
        }
        if ((pressed = key()) == KEY_ENTER)
            return;
        pressed -= '1';
        if (pressed < 3) {
            seat = pressed;
            most = three[seat];
            three[seat] = most == largest_gift(seat) ? 0 : most + 1;
            sound(S_CLICK);
        } else if (pressed == (u8)('0' - '1'))
            three[0] = three[1] = three[2] = 0;
    }
}

void on_donated(void)
{
    no_prompt();
    for (c = 0; c != 3; c++)
        chest_balls(0);
    v_m = three[0] + three[1] + three[2];
    sound(v_m ? S_COINS : S_CLICK);
    show_year();
    if (v_n++ != LAST_YEAR)
        tell(T_DONATED);
    lids(LID_OPENING);
    lids(LID_SHUT);
    pause(MOMENT);
}

static void suspense(u8 layout, u8 ball)
{
    for (seat = 0; seat != SHUFFLES; seat++) {
        draw_ki(layout, seat & 1 ? BALL_POINTED_AT : BALL_TAKEN);
        sound(S_CLICK);
        pause(BLINK + (seat >> 1));
    }
    draw_ki(layout, ball - BLACK_BALL);
    sound(ball == WHITE_BALL ? S_WHITE : S_BLACK);
    pause(GLANCE);
}

void on_final(u8 star_ball)
{
    chests(T_DRAWS);
    set_n(me->star);
    draw_k(L_STAR_DRAW, SYMBOL_STAR);
    tell(T_FINAL);
    pause(GLANCE);
    for (c = 0; c != 3; c++) {
        draw_ki(L_LID, LID_OPEN);
        suspense(L_DRAWN_BALL, three[c]);
    }
    if (star_ball)
        suspense(L_STAR_BALL, star_ball);
    if (star_ball == WHITE_BALL)
        return;
    for (c = 0; c != 3 && three[c] == WHITE_BALL;)
        c++;
    v_word = text(star_ball ? T_STAR : T_SCOURGE + c);
    tell(T_FINAL_LOST);
    sound(S_LOSS);
    pause(READING);
}

/* ---- The talks */

static void table_row(void)
{
    about(other);
    v_n = FIRST_YEAR + other->year;
    v_word = text(T_MONTH + (other->month ? other->month - 1 : MONTHS));
    draw_c(L_TABLE_ROW);
    for (seat = 0; seat != 3; seat++) {
        show_points(other->counters[seat]);
        v_m = other->chests[seat];
        draw_at(L_TABLE_POINTS, c + c + c + seat);
    }
    set_n(other->star);
    draw_c(L_TABLE_STAR);
    set_n(c + 1);
    if (player_count > 2 && c != turn)
        draw_c(c == !turn ? L_TABLE_KEY_ON : L_TABLE_KEY);
}

u8 ask_talks(void)
{
    pause(MOMENT);
    open(PALETTE_TALKS + ANOTHER);
    heading(T_TALKS);
    draw(L_TABLE);
    for (c = 0, other = players; c != MAX_PLAYERS; c++, other++)
        if (c < player_count)
            table_row();
        else
            draw_c(L_TABLE_GAP);
    about_me();
    tell(T_TALKS_FOUND);
    sound(S_TURN);
    seat = !turn;
    if (player_count > 2) {
        prompt(T_ASK_RIVAL, T_RIVAL_KEYS);
        do {
            c = key();
            seat = c == KEY_ENTER ? !turn : c - '1';
            if (c == '0')
                goto leave;
        } while (seat >= player_count || seat == turn);
    }
    rival = &players[seat];
    v_rival = rival->name;
    prompt(T_ASK_MODE, T_NOTHING);
    buttons(T_MODE, 1);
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
        draw_k(L_TALKS, mode);
        tell(T_HATS + mode);
        for (c = 0; c != HATS; c++)
            draw_c(L_HAT);
    }
    about_me();
    draw(L_TALKER);
    about(rival);
    draw_at(L_TALKER, 1);
    about(lifter);
    draw_at(L_TALKER_ON, lifter != me);
    set_n(HATS);
    prompt(T_ASK_HAT, T_DIGIT_KEYS);
    for (first = c = 0; c != HATS; c++)
        if (!lifted[c]) {
            set_n(c + 1);
            draw_c(first ? L_HAT_KEY : L_HAT_KEY_ON);
            if (!first)
                first = c + 1;
        }
    while (lifted[c = digit(first, HATS) - 1])
        ;
    return c;
}

void on_hat(u8 hat, u8 found)
{
    c = hat;
    no_prompt();
    draw_c(L_HAT_RISING);
    pause(2 * BLINK);
    draw_ki(L_HAT_LIFTED, found ? mode : EMPTY_HAT);
    tell(found ? T_HAT_FOUND + mode : T_HAT_EMPTY);
    sound(!found ? S_STEP : mode == MODE_WAR ? S_MISSILE : S_STAR);
    if (found)
        pause(READING);
}

/* ---- The tunnel */

#define COLUMNS (WAY_COLUMNS * sizeof ways)
static const u8 ways[] = WAYS, way_layouts[] = WAY_LAYOUTS;
static u8 ring, ring_round;
u8 marker;

static void next_ring(void)
{
    v_k = (u8)(ring + ring_round) % (u8)RING_COLOURS;
    draw_at(L_RING, ring);
    if (++ring == RINGS) {
        ring = 0;
        ring_round++;
    }
}

u8 ask_stop(void)
{
    static u8 tick;
    open(PALETTE_TUNNEL);
    for (ring = ring_round = 0; !ring_round;)
        next_ring();
    about_me();
    draw(L_TUNNEL_PAWN);
    for (c = 0; c != sizeof ways; c++)
        draw_ki(way_layouts[ways[c]], ways[c]);
    tell(T_TUNNEL);
    sound(S_WARP);
    pause(GLANCE);
    prompt(T_ASK_STOP, T_START);
    skipping = c = 0;
    machine_wait();
    /* A ring can take more than a tick to draw, so the marker goes by the ticks that have really passed. */
    for (tick = 0;; tick = (u8)(tick + elapsed) % (u8)(COLUMN_TICKS * (2 * COLUMNS - 2))) {
        draw_ki(L_MARKER, 1);
        c = tick / (u8)COLUMN_TICKS;
        marker = c = c < COLUMNS ? c : 2 * COLUMNS - 2 - c;
        draw_ki(L_MARKER, 0);
        next_ring();
        if (starts(key_within(1)))
            return ways[marker / (u8)WAY_COLUMNS];
    }
}

/* `gain` is the Stars gained, or 1 if the year changed. */
void on_tunnel(u8 way, u8 gain)
{
    no_prompt();
    show_year();
    seat = way == EXIT_STARS ? 1 : way == EXIT_BACK ? 2 : 0;
    if (seat == 1)
        set_n(gain);
    tell(!gain ? T_TUNNEL_VOID + seat : seat == 1 ? T_TUNNEL_STARS : T_TUNNEL_YEARS + !seat);
    sound(!gain || seat == 2 ? S_LOSS : seat ? S_STAR : S_WARP);
    pause(READING * 2 / 3);
}

/* ---- The winner */

void on_won(void)
{
    open(PALETTE_BOARD + 2 * ANOTHER);
    about_me();
    draw(L_WINNER);
    c = 0;
    host(FACE_HAPPY, BALLS);
    tell(T_ENDING + me->profession);
    prompt(T_WON, T_AGAIN);
    sound(S_WINNER);
    while (machine_key()) /* Keys that were meant to hurry the draws must not close this. */
        ;
    skipping = 0;
    pause(GLANCE);
    for (seat = 1;; seat++) {
        arms((u8)(seat + 1) >> 1 & 1);
        for (c = 0; c != 2; c++)
            draw_ki(L_FIREWORK, (seat + c) & 3);
        if (starts(key_within(MOMENT)))
            return;
    }
}

void main(void)
{
    machine_start();
    title();
    set_up();
    *(u8 *)&luck |= 1; /* The generator must not start at zero. */
    play();
}
