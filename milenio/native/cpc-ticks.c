/* The CPC's frame flyback drives the sound, as an event of the firmware's. Other interrupts go on while it runs. */
#include "sound.h"

static u8 block[9]; /* The firmware needs it between 4000h and BFFFh, where the variables are. */

void ticks_start(void) __naked
{
    __asm
        ld      hl, #_block
        ld      bc, #0x80FF     ; Asynchronous, at a far address with both ROMs off
        ld      de, #_sound_tick
        jp      0xBCD7          ; KL NEW FRAME FLY
    __endasm;
}

void ticks_stop(void) __naked
{
    __asm
        ld      hl, #_block
        jp      0xBCDD          ; KL DEL FRAME FLY
    __endasm;
}
