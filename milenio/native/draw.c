/* Layouts, from the pack that follows the program. This does what milenio/scenes/canvas.py does.
 * Its variables are static because the Z80 reaches those much faster than ones on the stack. */
#include "draw.h"

extern const u8 program_end[];
#define PACK (program_end + PACK_HEADER)

const u8 *strings[4];
u16 v_number;
u8 v_second, v_frame, owner, scratch[LONGEST_TEXT];

static struct {
    u8 how, what, x, y, width, height, colour;
} item;
static u8 left, top, x, y, frame, tallied;
static u8 *out, *out_end;

static const u8 doubled[] = {0, 3, 12, 15, 48, 51, 60, 63, 192, 195, 204, 207, 240, 243, 252, 255};

static const u8 seat_roles[] = SEAT_ROLES, collars[] = COLLARS;

static const u8 *table(u8 which)
{
    return PACK + ((const u16 *)PACK)[which];
}

const u8 *record(u8 which, u8 index)
{
    return PACK + ((const u16 *)table(which))[index];
}

const u8 *text(u8 index)
{
    return record(TABLE_TEXTS, index);
}

static void emit(u8 letter)
{
    if (out != out_end)
        *out++ = letter;
}

static void number(u16 value)
{
    if (value > 9)
        number(value / 10);
    emit(LETTER_0 + value % 10);
}

static void expand(const u8 *source)
{
    u8 code;
    while ((code = *source++)) {
        if (code >= FIRST_LETTER)
            emit(code);
        else if (code < CODE_NUMBER)
            expand(strings[(u8)(code - 1)]);
        else
            number(code == CODE_NUMBER ? v_number : code == CODE_SECOND ? v_second : v_frame);
    }
}

void fill_in(u8 *buffer, const u8 *source)
{
    out = buffer;
    out_end = buffer + LONGEST_TEXT - 1;
    expand(source);
    *out = 0;
}

#ifdef ON_MSX
static u8 quarter;

/* A sprite's cells come in the order of its quarters. */
static void put_cell(void)
{
    if ((item.how & 7) == KIND_SPRITE)
        machine_sprite(quarter++ & 3);
    else
        machine_put();
}
#else
#define put_cell machine_put
#endif

static u8 tile_row, tile_rows;

/* Draws cell_pixels as the item's cell at x, y, enlarged if the item says so. */
static void put(void)
{
    static u8 enlarged[8], part, line, row, tall, wide;
    static const u8 *source;
    cell_row = tile_row;
    cell_rows = tile_rows;
    if (!(item.how & FLAG_DOUBLE)) {
        cell_x = left + x;
        cell_y = top + y;
        put_cell();
        return;
    }
    source = cell_pixels;
    cell_pixels = enlarged;
    tall = item.how & FLAG_TALL;
    wide = item.how & FLAG_WIDE;
    if (tall)
        cell_rows += cell_rows;
    for (part = 0; part != (wide ? 4 : 2); part += tall ? 1 : 2) { /* Bit 0 is the lower half, and bit 1 the right. */
        cell_x = left + x;
        cell_y = top + y;
        if (tall) {
            cell_y += y + (part & 1);
            cell_row = tile_row + tile_row + (part & 1);
        }
        if (wide)
            cell_x += x + (part >> 1);
        for (line = 0; line < 8; line++) {
            row = source[tall ? (u8)((u8)(line + (part & 1 ? 8 : 0)) >> 1) : line];
            if (wide)
                row = doubled[part & 2 ? row & 15 : row >> 4];
            enlarged[line] = row;
        }
        put_cell();
    }
}

/* A role of 0 leaves the colour to the item. */
static void colour(u8 roles)
{
    cell_ink = (u8)(roles & 0xF0 ? roles : item.colour) >> 4;
    cell_paper = (roles & 15 ? roles : item.colour) & 15;
    if (cell_ink == ROLE_SEAT)
        cell_ink = seat_roles[owner];
    if (cell_paper == ROLE_SEAT)
        cell_paper = seat_roles[owner];
}

/* Eight lines, each with its bits in the opposite order. */
static void mirror(const u8 *from, u8 *to) __naked
{
    (void)from;
    (void)to;
    __asm
        ld      b, #8
1$:     ld      a, (hl)
        rlca
        rlca
        xor     a, (hl)
        and     a, #0xAA
        xor     a, (hl)
        ld      c, a
        rlca
        rlca
        rlca
        rrc     c
        xor     a, c
        and     a, #0x66
        xor     a, c
        ld      (de), a
        inc     hl
        inc     de
        djnz    1$
        ret
    __endasm;
}

static const u8 *picture;
static u8 picture_width, picture_height, kept;

static const u8 *tiles, *colour_pairs;

static void put_picture_cell(u8 column, u8 row)
{
    static u8 flipped[8], collared[8];
    static u16 word, last_word;
    static u8 last_colour;
    static const u8 *pixels, *cells;
    static u8 cells_row;
    u16 turn_over = 0;
    if (column >= kept) {
        column = picture_width - 1 - column;
        turn_over = CELL_FLIPPED;
    }
    if (!x || row != cells_row) {
        cells_row = row;
        cells = picture + 2 * (u16)((u8)(frame * picture_height + row) * kept);
    }
    word = ((const u16 *)cells)[column] ^ turn_over;
    if (word != last_word || item.colour != last_colour || !x) {
        last_word = word;
        last_colour = item.colour;
        colour(colour_pairs[(u8)(word >> 8) >> 3]);
        pixels = tiles + (word & (CELL_FLIPPED - 1)) * 8;
        if (word & CELL_FLIPPED) {
            mirror(pixels, flipped);
            pixels = flipped;
        }
    }
    cell_pixels = pixels;
    tile_row = row;
    if (item.how & FLAG_OWN) {
        cell_ink = seat_roles[owner];
        if (row) {
            __builtin_memcpy(collared, pixels, 6);
            *(u16 *)(collared + 6) = ((const u16 *)collars)[owner];
            cell_pixels = collared;
        }
    }
    put();
}

/* The picture, repeated over an area. */
static void fill(u8 width, u8 height)
{
    static u8 column, row;
    if ((picture_width | picture_height) == 1 && !(item.how & FLAG_DOUBLE)) {
        /* Clearing is most of all drawing, so one cell is looked up once and then only put. */
        x = y = 0;
        put_picture_cell(0, 0);
#ifndef ON_SPECTRUM
        if (item.what == PICTURE_BLANK && cell_paper == ROLE_BLACK) {
            for (row = height; row--; cell_y++) {
                cell_x = left;
                machine_clear(width);
            }
            return;
        }
#endif
        for (row = height; row--; cell_y++)
            for (cell_x = left, column = width; column; column--, cell_x++)
                machine_put();
        return;
    }
    for (y = row = 0; y != height; y++) {
        for (x = column = 0; x != width; x++) {
            put_picture_cell(column, row);
            if (++column == picture_width)
                column = 0;
        }
        if (++row == picture_height)
            row = 0;
    }
}

static void box(void)
{
    static u8 row;
    item.width--;
    item.height--;
    for (y = 0; y <= item.height; y++) {
        row = !y ? 0 : y == item.height ? 2 : 1;
        x = 0;
        put_picture_cell(0, row);
        if (row != 1)
            while (++x != item.width)
                put_picture_cell(1, row);
        x = item.width;
        put_picture_cell(2, row);
    }
}

static void tally(void)
{
    static u8 first, count;
    for (first = left; item.height--; top += picture_height)
        for (left = first, count = item.width; count--; left += picture_width) {
            frame = tallied < (u8)v_number ? 1 : tallied < (u8)((u8)v_number + v_second) ? 2 : 0;
            tallied++;
            fill(picture_width, picture_height);
        }
}

static void write(void)
{
    static const u8 *rest, *font;
    static u8 length, indent;
    fill_in(scratch, text(item.what + frame));
    rest = scratch;
    font = table(TABLE_FONT) - 8 * FIRST_LETTER;
    colour(0);
    tile_row = 0;
    tile_rows = 1;
    for (y = 0; y != item.height; y++) {
        length = out - rest;
        if (length > item.width) {
            for (length = item.width; length && rest[length] != LETTER_SPACE; length--)
                ;
            if (!length)
                length = item.width;
        }
        indent = item.width - length;
        if (item.how & FLAG_CENTRE)
            indent >>= 1;
        else if (!(item.how & FLAG_RIGHT))
            indent = 0;
        for (x = 0; x != item.width; x++) {
            cell_pixels = font + 8 * ((u8)(x - indent) < length ? *rest++ : LETTER_SPACE);
            put();
        }
        if (*rest == LETTER_SPACE)
            rest++;
    }
}

void draw_at(u8 layout, u8 index)
{
    static const u8 *next;
    static u8 place, count, origin_x, origin_y, kind;
    place = index;
    next = record(TABLE_LAYOUTS, layout);
    count = next[4];
    origin_x = next[0] + (u8)(place % count) * next[2];
    origin_y = next[1] + (u8)(place / count) * next[3];
    count = next[5];
    next += 6;
    tallied = 0;
    while (count--) {
        __builtin_memcpy(&item, next, sizeof item);
        next += sizeof item;
        left = origin_x + item.x;
        top = origin_y + (item.y & 31);
        frame = item.y & BY_PLACE ? place : item.y & BY_FRAME ? v_frame : 0;
        kind = item.how & 7;
        if (kind == KIND_TEXT) {
            write();
            continue;
        }
        tiles = table(TABLE_TILES);
        colour_pairs = table(TABLE_COLOURS);
        picture = record(TABLE_PICTURES, item.what);
        kept = picture_width = *picture++;
        picture_height = *picture++;
        if (picture_height & PICTURE_MIRRORED) {
            picture_height -= PICTURE_MIRRORED;
            kept = (u8)(kept + 1) >> 1;
        }
        tile_rows = picture_height;
        if (item.how & FLAG_NESTED) {
            left += place;
            top += place;
            item.width -= place + place;
            item.height -= place + place;
        }
        if (kind == KIND_PICTURE)
            fill(picture_width, picture_height);
        else if (kind == KIND_FILL)
            fill(item.width, item.height);
        else if (kind == KIND_BOX)
            box();
#ifdef ON_MSX
        else if (kind == KIND_SPRITE)
            for (x = 0; x != 2; x++)
                for (y = 0; y != 2; y++)
                    put_picture_cell(x, y);
#endif
        else
            tally();
    }
}

void draw(u8 layout)
{
    draw_at(layout, 0);
}

void draw_frame(u8 layout, u8 chosen)
{
    v_frame = chosen;
    draw(layout);
}
