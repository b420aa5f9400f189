/* The MSX's interrupt drives the sound, through the BIOS's hook for it. The BIOS has saved every register. */
#include "sound.h"

#define REGION (*(const u8 *)0x002B)
#define AT_50_HZ 0x80

static u8 earlier_hook[5], sixth;

/* A 60 Hz machine drops one interrupt in six. */
static void tick(void)
{
    if (REGION & AT_50_HZ || ++sixth != 6)
        sound_tick();
    else
        sixth = 0;
}

/* What was in the hook still runs: a disk system stops its motor there. A holds the video chip's status. */
static void hook(void) __naked
{
    __asm
        push    af
        call    _tick
        pop     af
        di                      ; WRTPSG has allowed interrupts again.
        jp      _earlier_hook
    __endasm;
}

void ticks_start(void) __naked
{
    __asm
        ld      hl, #0xFD9F     ; H.TIMI
        ld      de, #_earlier_hook
        ld      bc, #5
        ldir
        di
        ld      a, #0xC3        ; JP
        ld      (0xFD9F), a
        ld      hl, #_hook
        ld      (0xFDA0), hl
        ei
        ret
    __endasm;
}

void ticks_stop(void) __naked
{
    __asm
        ld      hl, #_earlier_hook
        ld      de, #0xFD9F
        ld      bc, #5
        di
        ldir
        ei
        ret
    __endasm;
}
