/* How many players, their names and their professions. */
#include "common.h"
#include "../scenes.h"

static void desk(u8 face)
{
    open(PALETTE_PAGE);
    draw(L_SETUP);
    place = 0;
    draw_robot(face, 5);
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

/* Gives a computer player the first name and the first profession that nobody has. */
static void name_computer(void)
{
    place = T_ROBOTS;
    do
        fill_in(other->name, text(place++));
    while (is_taken());
    for (Player *earlier = players; earlier != other;)
        if (earlier++->profession == other->profession) {
            other->profession++;
            earlier = players;
        }
    sound(S_CLICK);
}

/* Returns who is to play the seat. */
static u8 ask_name(void)
{
    static u8 typed[NAME_LENGTH + 1], length, pressed;
    desk(FACE_CALM);
    set_number(seat + 1);
    draw(L_NAME);
    for (place = 0; place != seat; place++) {
        about(&players[place]);
        draw_here(L_ENTERED);
    }
    tell(T_ASK_SEAT);
    prompt(T_NAME_KEYS, T_LEVELS);
    for (length = 0;;) {
        other->name[length] = 0;
        for (place = 0; place != NAME_LENGTH; place++)
            typed[place] = place < length ? other->name[place] : LETTER_BLANK;
        v_name = typed;
        draw(L_NAME_TYPED);
        pressed = key();
        if (!length && (pressed == '0' + EASY || pressed == '0' + NORMAL)) {
            name_computer();
            return pressed - '0';
        } else if (!length && pressed == '1' + NORMAL) { /* The window's key for the expert. */
            tell(T_NO_EXPERT);
            sound(S_REFUSED);
        } else if (pressed == KEY_ENTER && length) {
            if (!is_taken())
                return PERSON;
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

void set_up(void)
{
    desk(FACE_HAPPY);
    draw(L_COUNT);
    for (place = 0; place <= MAX_PLAYERS - MIN_PLAYERS; place++) {
        set_number(place + MIN_PLAYERS);
        draw_here(L_COUNT_CHOICE);
    }
    draw_frame(L_COUNT_POINTER, 0);
    tell(T_WELCOME);
    prompt(T_COUNT_KEYS, VOICES > 1 ? T_MUSIC_KEY : T_NOTHING);
    player_count = digit(MIN_PLAYERS, MAX_PLAYERS);
    for (seat = 0, other = players; seat != player_count; seat++, other++) {
        if ((kinds[seat] = ask_name()))
            continue;
        open(PALETTE_PAGE);
        for (place = 0; place != PROFESSIONS; place++) {
            set_number(place + 1);
            draw_here(L_PROFESSION);
            draw_here(place ? L_PROFESSION_KEY : L_PROFESSION_KEY_ON);
        }
        about(other);
        draw(L_PROFESSION_SHOWN);
        tell(T_ASK_PROFESSION);
        prompt(T_DIGIT_KEYS, T_NOTHING);
        other->profession = digit(1, PROFESSIONS) - 1;
    }
    tell(T_BEGIN);
}
