#include "ui.h"
#include "../state.h"

#define THINKING 40 /* Ticks for which people see a question before a computer answers it. Halved in its own turn. */

u8 scene, skipping, elapsed, brisk, planned[2];
static u8 told[LONGEST_TEXT];

void open(u8 which)
{
    scene = which;
    no_prompt();
    draw(L_STAGE);
    machine_palette(which & 7);
}

void tell(u8 story)
{
    fill_in(told, text(story));
    v_text = told;
    draw(L_STORY);
}

void prompt(u8 question, u8 keys)
{
    v_text = text(*planned ? T_NOTHING : keys);
    draw(L_KEYS);
    v_text = text(question);
    draw(L_PROMPT);
}

void no_prompt(void)
{
    prompt(T_NOTHING, T_NOTHING);
}

/* The restart key and the music's are dealt with here. */
u8 key_within(u8 ticks)
{
    static u8 pressed;
    for (elapsed = 0; elapsed < ticks;) {
        if ((pressed = machine_key())) {
            if (pressed == KEY_RESTART) {
                ticks_stop();
                restart();
            }
            if (pressed >= 'a')
                pressed -= 'a' - 'A';
#if VOICES > 1
            if (pressed == 'M' && me) /* Until the game begins, it is a letter of a name. */
                music_on ^= 1;
            else
#endif
                return pressed;
        }
#if VOICES == 1
        sound_tick();
#endif
        elapsed += machine_wait();
        if (!me) /* Until the game begins, the time that people take makes its seed. */
            random_state += elapsed + (random_state << 8);
    }
    return 0;
}

/* A key skips this pause and all that follow, up to the next choice. That key chooses nothing. */
void pause(u8 ticks)
{
    if (!skipping)
        skipping = key_within(brisk ? (u8)(ticks + 1) >> 1 : ticks);
}

u8 key(void)
{
    u8 pressed;
    skipping = 0;
    if ((pressed = *planned)) {
        pause(THINKING);
        planned[0] = planned[1];
        planned[1] = 0;
        return pressed;
    }
    while (!(pressed = key_within(1)))
        ;
    return pressed;
}

u8 digit(u8 first, u8 last)
{
    u8 pressed;
    do {
        pressed = key();
        pressed = pressed == KEY_ENTER ? first : pressed - '0';
    } while (pressed < first || pressed > last);
    sound(S_CLICK);
    return pressed;
}
