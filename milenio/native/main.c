/* The whole game: title, set-up, and then the rules, which ask and tell the scenes. */
#include "rules.h"
#include "scenes.h"
#include "scenes/ui.h"

void main(void)
{
    machine_start();
    ticks_start();
    title();
    set_up();
    *(u8 *)&random_state |= 1; /* The generator must not start at zero. */
    set_music(1);
    play();
    set_music(brisk = 0);
    on_won();
    ticks_stop();
}
