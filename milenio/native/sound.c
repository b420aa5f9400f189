/* Tunes, a tick at a time. This does what milenio/machines/sound.py does. */
#include "sound.h"
#include "draw.h"

static const u16 periods[] = NOTE_PERIODS;
static const u8 *step;
static u8 step_ticks, steps, steps_left, voices, tick, notes[VOICES], volumes[VOICES];

void sound(u8 tune)
{
    step = record(TABLE_TUNES, tune);
    step_ticks = *step++;
    steps_left = steps = *step++;
    voices = *step++;
    tick = 0;
}

void sound_tick(void)
{
    static u8 voice, note, volume;
    static const u8 *next;
    next = step;
    for (voice = 0; voice != VOICES; voice++, next += steps) {
        note = notes[voice];
        volume = volumes[voice];
        if (!steps_left || voice >= voices)
            volume = 0;
        else if (!tick && *next != STEP_HOLD) {
            note = notes[voice] = *next;
            volume = note == STEP_SILENCE ? 0 : LOUDEST - voice;
        }
        if (note < LOWEST_NOTE) {
            machine_voice(voice, 0, volume);
            volume = volume > 2 ? volume - 2 : 0;
        } else {
            note -= LOWEST_NOTE;
            machine_voice(voice, periods[note % (u8)12] >> (u8)(note / (u8)12), volume);
            if (volume > SUSTAIN)
                volume -= tick & 1;
        }
        volumes[voice] = volume;
    }
    if (steps_left && ++tick == step_ticks) {
        tick = 0;
        step++;
        steps_left--;
    }
}
