"""The code in the boot sector of the MSX disks that we make. It starts MSXDOS.SYS, or else Disk BASIC.

The disk ROM reads the sector to C000h and calls C01Eh twice. The second call has the carry flag set and RAM in page 0.
HL then points to where the address of a disk-error handler's address belongs.
"""

from struct import pack

_ORIGIN = 0xC01E
_BDOS, _PAGE_IN_DISK_ROM, _START_BASIC = 0xF37D, 0xF368, 0x4022
_OPEN, _SET_BUFFER, _READ_RECORDS = 0x0F, 0x1A, 0x27
_SYSTEM, _MOST_SYSTEM_BYTES = 0x0100, 0x3F00
_RECORD_SIZE_FIELD, _FCB_BYTES, _HANDLER_BYTES = 14, 37, 8
_RET_NC, _LD_C, _LD_DE, _LD_HL, _LD_AT_HL, _STORE_HL, _INC_HL, _INC_A = 0xD0, 0x0E, 0x11, 0x21, 0x36, 0x22, 0x23, 0x3C
_CALL, _JP, _JP_Z = 0xCD, 0xC3, 0xCA


def _bdos(function: int, de: int) -> bytes:
    return pack("<BHBBBH", _LD_DE, de, _LD_C, function, _CALL, _BDOS)


def _code(data: int) -> bytes:
    """Return the Z80 code, given the address of what follows it: the error handler's address, the handler, the FCB."""
    fcb = data + _HANDLER_BYTES
    return b"".join(
        [
            bytes([_RET_NC, _LD_AT_HL, data & 0xFF, _INC_HL, _LD_AT_HL, data >> 8]),
            _bdos(_OPEN, fcb),
            pack("<BBH", _INC_A, _JP_Z, _START_BASIC),  # A is FFh if there is no such file.
            pack("<BHBH", _LD_HL, 1, _STORE_HL, fcb + _RECORD_SIZE_FIELD),
            _bdos(_SET_BUFFER, _SYSTEM),
            pack("<BH", _LD_HL, _MOST_SYSTEM_BYTES),
            _bdos(_READ_RECORDS, fcb),
            pack("<BH", _JP, _SYSTEM),
            pack("<HBHBH", data + 2, _CALL, _PAGE_IN_DISK_ROM, _JP, _START_BASIC),
        ]
    )


BOOT_CODE = _code(_ORIGIN + len(_code(0)) - _HANDLER_BYTES) + b"\0MSXDOS  SYS".ljust(_FCB_BYTES, b"\0")
