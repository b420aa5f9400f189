/* The AY sound chip of the MSX and the CPC. */
#include "machine.h"

void ay_write(u8 reg, u8 value);
extern const u8 ay_ports; /* The mixer's top two bits, which must stay as the machine needs them. */

static struct {
    u16 period;
    u8 volume;
} chip[VOICES], *held; /* What the chip holds, each plus 1, so that 0 is "not known". */
static u8 noisy, mixer;

/* It runs in the interrupt, and the firmware's writes are slow: so only what has changed is written. */
void machine_voice(u8 voice, u16 period, u8 volume)
{
    static u8 bit;
    held = chip + voice;
    if (volume && held->period != period + 1) {
        held->period = period + 1;
        ay_write(voice + voice, period);
        ay_write(voice + voice + 1, period >> 8);
        bit = 1 << voice;
        noisy = period ? noisy & ~bit : noisy | bit;
        bit = noisy | (u8)(noisy ^ 7) << 3;
        if (bit != mixer) {
            mixer = bit;
            ay_write(6, NOISE_PERIOD);
            ay_write(7, ay_ports | mixer);
        }
    }
    if (held->volume != (u8)(volume + 1)) {
        held->volume = volume + 1;
        ay_write(8 + voice, volume);
    }
}
