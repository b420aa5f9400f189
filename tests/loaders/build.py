"""Images spelled out byte by byte from the specifications, without the library's own declarations."""

import zlib
from functools import reduce
from operator import xor
from struct import pack

MARKER = bytes.fromhex("1FA6DEBACC137D74")


def tzx(*blocks):
    return b"ZXTape!\x1a\x01\x14" + b"".join(blocks)


def three(number):
    return number.to_bytes(3, "little")


def flagged(flag, data):
    return bytes([flag, *data, reduce(xor, data, flag)])


def header(name, length, kind=3, first=0x8000, second=0x8000):
    return flagged(0, pack("<B10sHHH", kind, name.ljust(10), length, first, second))


def tap(*blocks):
    return b"".join(pack("<H", len(block)) + block for block in blocks)


def standard(data, pause=1000):
    return pack("<BHH", 0x10, pause, len(data)) + data


def turbo(data, pilot=1900, count=2000, zero=500, one=1000, used=8, pause=500, sync=(600, 650)):
    return pack("<BHHHHHHBH", 0x11, pilot, *sync, zero, one, count, used, pause) + three(len(data)) + data


def tone(length, count):
    return pack("<BHH", 0x12, length, count)


def sequence(*lengths):
    return pack(f"<BB{len(lengths)}H", 0x13, len(lengths), *lengths)


def pure(data, zero=855, one=1710, used=8, pause=0):
    return pack("<BHHBH", 0x14, zero, one, used, pause) + three(len(data)) + data


def direct(data, ticks=79, used=8, pause=0):
    return pack("<BHHB", 0x15, ticks, pause, used) + three(len(data)) + data


def sized(id, body):
    return pack("<BI", id, len(body)) + body


def csw_block(runs, rate=44100, pause=0, compress=False):
    data = zlib.compress(runs) if compress else runs
    return sized(0x18, pack("<H", pause) + three(rate) + pack("<BI", 1 + compress, len(runs)) + data)


def generalized(pilot_symbols, pilot, symbols, total, data, pause=0):
    """A symbol is its flags and then its pulses."""

    def alphabet(rows):
        return b"".join(pack(f"<B{len(row) - 1}H", *row) for row in rows)

    def shape(rows):
        return len(rows[0]) - 1 if rows else 0, len(rows) % 256

    head = pack("<HIBBIBB", pause, len(pilot), *shape(pilot_symbols), total, *shape(symbols))
    stream = b"".join(pack("<BH", *run) for run in pilot)
    return sized(0x19, head + alphabet(pilot_symbols) + stream + alphabet(symbols) + data)


def pause(milliseconds):
    return pack("<BH", 0x20, milliseconds)


def jump(by):
    return pack("<Bh", 0x23, by)


def loop(count, *blocks):
    return pack("<BH", 0x24, count) + b"".join(blocks) + b"\x25"


def call(*offsets):
    return pack(f"<BH{len(offsets)}h", 0x26, len(offsets), *offsets)


def text(words):
    return bytes([0x30, len(words)]) + words


def archive(*entries):
    body = bytes([len(entries)]) + b"".join(bytes([topic, len(words)]) + words for topic, words in entries)
    return pack("<BH", 0x32, len(body)) + body


def kansas(data, one=729, pilot=6000, pause=500, bits=0x24, frame=0x54):
    return sized(0x4B, pack("<HHHHHBB", pause, one, pilot, 2 * one, one, bits, frame) + data)


def cas(*blocks):
    return b"".join(MARKER + block + bytes(-len(block) % 8) for block in blocks)


def msx_header(kind, name):
    return bytes([kind]) * 10 + name.ljust(6)


def msx_binary(data, first=0x9000):
    return pack("<HHH", first, first + len(data) - 1, first) + data


def csw1(runs, rate=44100, high=0):
    return b"Compressed Square Wave\x1a\1\1" + pack("<HBB3x", rate, 1, high) + runs


def csw2(runs, rate=44100, count=0, packed=None):
    head = b"Compressed Square Wave\x1a\2\0" + pack("<IIBBB16x", rate, count, 2, 0, 2) + b"ex"
    return head + (packed or zlib.compress(runs))


def pzx(*chunks):
    return b"".join(tag + pack("<I", len(body)) + body for tag, body in ((b"PZXT", b"\1\0Song\0Year\0001987"), *chunks))
