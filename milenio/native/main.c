/* The whole game: title, set-up, and then the rules, which ask and tell the scenes. */
#include "rules.h"
#include "scenes.h"

void main(void)
{
    machine_start();
    title();
    set_up();
    *(u8 *)&random_state |= 1; /* The generator must not start at zero. */
    play();
}
