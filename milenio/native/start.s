; The first bytes of the game on every machine, and the order of the linker's areas.
        .module start
        .include "generated.inc"
        .globl  _main, _restart, _program_end, s__DATA, l__DATA

        .area   _CODE
_restart:
        ld      sp, #STACK
        ld      hl, #s__DATA
        ld      de, #s__DATA + 1
        ld      bc, #l__DATA - 1
        ld      (hl), #0
        ldir
        ei
        call    _main
        jr      _restart

        .area   _HOME
        .area   _INITIALIZER
        .area   _END
_program_end:                   ; The pack of assets is put here.

        .area   _DATA
        .area   _INITIALIZED
