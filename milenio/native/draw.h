/* Layouts and texts, from the pack of assets. */
#ifndef DRAW_H
#define DRAW_H

#include "machine.h"

/* The registers that a text's values are put in. REGISTERS in assets/model.py says which value goes in which. */
extern const u8 *strings[4];
#define v_name strings[0]
#define v_rival strings[1]
#define v_word strings[2]
#define v_text strings[3]
extern u16 v_number;
extern u8 v_second, v_frame;
extern u8 owner; /* The seat whose colour and pawn are drawn. */

#define LONGEST_TEXT 100
extern u8 scratch[LONGEST_TEXT];

const u8 *record(u8 table, u8 index);
const u8 *text(u8 index);
void fill_in(u8 *buffer, const u8 *source);
void draw_at(u8 layout, u8 place);
void draw(u8 layout);
void draw_frame(u8 layout, u8 frame);

#endif
