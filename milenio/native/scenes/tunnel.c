/* The tunnel. */
#include "common.h"
#include "../scenes.h"

#define COLUMNS (WAY_COLUMNS * sizeof ways)
static const u8 ways[] = WAYS, way_layouts[] = WAY_LAYOUTS;
static u8 ring, ring_round;
u8 marker;

static void next_ring(void)
{
    v_frame = (u8)(ring + ring_round) % (u8)RING_COLOURS;
    draw_at(L_RING, ring);
    if (++ring == RINGS) {
        ring = 0;
        ring_round++;
    }
}

/* Says what the way would really do for the player. */
static void signpost(u8 way)
{
    static u8 room;
    room = way == EXIT_STARS ? MAX_STAR - me->star : way == EXIT_BACK ? me->year : YEARS - 1 - me->year;
    v_frame = room != 1 || way == EXIT_BACK ? way : way == EXIT_STARS ? sizeof way_layouts : EXIT_FORWARD1;
    draw_here(room ? way_layouts[way] : L_WAY_SHUT);
}

u8 ask_stop(void)
{
    static u8 tick;
    open(PALETTE_TUNNEL);
    draw_bar();
    for (ring = ring_round = 0; !ring_round;)
        next_ring();
    about_me();
    draw(L_TUNNEL_PAWN);
    for (place = 0; place != sizeof ways; place++)
        signpost(ways[place]);
    tell(T_TUNNEL_STAKE);
    sound(S_WARP);
    pause(GLANCE);
    prompt(T_ASK_STOP, T_START);
    skipping = place = 0;
    machine_wait();
    /* A ring can take more than a tick to draw, so the marker goes by the ticks that have really passed. */
    for (tick = 0;; tick = (u8)(tick + elapsed) % (u8)(COLUMN_TICKS * (2 * COLUMNS - 2))) {
        draw_frame_here(L_MARKER, 1);
        place = tick / (u8)COLUMN_TICKS;
        marker = place = place < COLUMNS ? place : 2 * COLUMNS - 2 - place;
        draw_frame_here(L_MARKER, 0);
        next_ring();
        if (starts(key_within(1)))
            return ways[marker / (u8)WAY_COLUMNS];
    }
}

/* `gain` is the Stars gained, or 1 if the year changed. */
void on_tunnel(u8 way, u8 gain)
{
    no_prompt();
    show_year();
    seat = way == EXIT_STARS ? 1 : way == EXIT_BACK ? 2 : 0;
    if (seat == 1)
        set_number(gain);
    tell(!gain ? T_TUNNEL_VOID + seat : seat == 1 ? T_TUNNEL_STARS : T_TUNNEL_YEARS + !seat);
    sound(!gain || seat == 2 ? S_LOSS : seat ? S_STAR : S_WARP);
    pause(READING * 2 / 3);
}
