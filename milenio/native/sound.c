/* Effects, and under them the music, a tick at a time. This does what milenio/machines/sound.py does. */
#include "sound.h"
#include "draw.h"

typedef struct {
    const u8 *step;
    u8 step_ticks, steps, voices, steps_left, tick;
} Tune;

typedef struct {
    u16 period;
    u8 volume, age;
} Voice;

static const u16 periods[] = NOTE_PERIODS;
static Tune effect;
static Voice effect_voices[VOICES];
static volatile u8 wanted; /* The next effect, from 1. One byte, which an interrupt cannot find half written. */

/* What the functions below work on: the Z80 reaches these faster than parameters. */
static Tune *tune;
static Voice *voice;
static const u8 *next;
static u8 index;

void sound(u8 which)
{
    wanted = which + 1;
}

static void begin(u8 which)
{
    next = record(TABLE_TUNES, which);
    tune->step_ticks = *next++;
    tune->steps_left = tune->steps = *next++;
    tune->voices = *next++;
    tune->step = next;
    tune->tick = 0;
}

static void strike(u8 note, u8 volume)
{
    u8 octaves = 0;
    if (note == STEP_HOLD)
        return;
    voice->volume = note == STEP_SILENCE ? 0 : volume;
    voice->age = 0;
    voice->period = 0;
    if (note >= LOWEST_NOTE) {
        for (note -= LOWEST_NOTE; note >= 12; note -= 12)
            octaves++;
        voice->period = periods[note] >> octaves;
    }
}

/* Strikes the notes of the step that is due, if one is. */
static void advance(u8 loudest)
{
    if (!tune->tick) {
        next = tune->step++;
        for (index = 0; index != VOICES; index++, voice++, next += tune->steps)
            strike(index < tune->voices ? *next : STEP_SILENCE, loudest - index);
    }
    if (++tune->tick == tune->step_ticks) {
        tune->tick = 0;
        tune->steps_left--;
    }
}

#if VOICES > 1
static const u8 pieces[] = MUSIC;
static Tune music;
static Voice music_voices[VOICES];
static u8 played, music_heard;
volatile u8 music_on;

/* Each piece is played twice, the first time without its third voice. */
static void music_tick(void)
{
    tune = &music;
    if (!music.steps_left) {
        begin(pieces[played >> 1]);
        if (!(played & 1))
            music.voices--;
        if (++played == 2 * sizeof pieces)
            played = 0;
    }
    voice = music_voices;
    advance(MUSIC_LOUDEST);
}

/* Its first voice is on the last channel, which is the last that an effect takes. */
static void play_music_voice(u8 is_free)
{
    voice = music_voices + (u8)(VOICES - 1 - index);
    if (is_free)
        machine_voice(index, voice->period, music_heard ? voice->volume : 0);
    if (music_heard && voice->volume && voice->age != MUSIC_FADE * MUSIC_FADE_TICKS)
        if (!(++voice->age % (u8)MUSIC_FADE_TICKS))
            voice->volume--;
}
#endif

static void play_effect_voice(void)
{
    u8 volume = (voice = effect_voices + index)->volume;
    machine_voice(index, voice->period, volume);
    if (!voice->period)
        voice->volume = volume > 2 ? volume - 2 : 0;
    else if (volume > SUSTAIN && (effect.tick ? effect.tick : effect.step_ticks) % (u8)2 == 0)
        voice->volume--;
}

void sound_tick(void)
{
    static u8 taken;
    tune = &effect;
    if (wanted) {
        begin(wanted - 1);
        wanted = 0;
    }
    taken = 0;
    if (effect.steps_left) {
        taken = effect.voices;
        voice = effect_voices;
        advance(LOUDEST);
    }
#if VOICES > 1
    if ((music_heard = music_on))
        music_tick();
    for (index = 0; index != VOICES; index++) {
        if (index < taken)
            play_effect_voice();
        play_music_voice(index >= taken);
    }
#else
    index = 0;
    if (taken)
        play_effect_voice();
    else
        machine_voice(0, 0, 0);
#endif
}
