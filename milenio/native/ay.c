/* The AY sound chip of the MSX and the CPC. */
#include "machine.h"

void ay_write(u8 reg, u8 value);
extern const u8 ay_ports; /* The mixer's top two bits, which must stay as the machine needs them. */

static u8 noisy;

void machine_voice(u8 voice, u16 period, u8 volume)
{
    u8 bit = 1 << voice;
    noisy = period ? noisy & ~bit : noisy | bit;
    ay_write(8 + voice, volume);
    if (volume) {
        ay_write(voice + voice, period);
        ay_write(voice + voice + 1, period >> 8);
        ay_write(6, NOISE_PERIOD);
        ay_write(7, ay_ports | noisy | (u8)(noisy ^ 7) << 3);
    }
}
