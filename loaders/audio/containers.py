"""The kinds of audio file that can be read, and how each is told."""

VOC_SIGNATURE = b"Creative Voice File\x1a"
DEC_AU_SIGNATURES = b"dns.", b".sd\0"
_SIGNATURES = (
    *DEC_AU_SIGNATURES,
    *(b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b"fLaC", b"OggS", b"ID3", b"caff", b".snd", VOC_SIGNATURE),
    *(b"\x1a\x45\xdf\xa3", b"\x30\x26\xb2\x75", b"wvpk", b"NIST_1A", b"PVF1", b"2BIT"),
    *(b"\x64\xa3%c\0" % kind for kind in range(1, 5)),  # IRCAM has both byte orders.
    *(b"\0%c\xa3\x64" % kind for kind in range(1, 5)),
)
_RENAMED = {"mov": "m4a", "matroska": "webm", "asf": "wma", "nistsphere": "nist"}
_SAME_NAME = "wav", "w64", "aiff", "flac", "ogg", "mp3", "aac", "caf", "au", "wv", "pvf", "avr", "ircam"
FFMPEG_FORMATS = _RENAMED | {name: name for name in _SAME_NAME}
"""This gives our name for each allowed FFmpeg reader. Others, such as those for playlists, open further files."""
EXTENSIONS = frozenset({*FFMPEG_FORMATS.values(), "voc", "aif", "mp4", "mka", "opus", "oga"})


def is_audio(head: bytes) -> bool:
    """Return whether a file that starts with these bytes is in a format of audio."""
    is_mpeg_frame = len(head) > 2 and head[0] == 0xFF and head[1] & 0xE6 in (0xE2, 0xE4) and head[2] < 0xF0
    is_aac_frame = len(head) > 2 and head[0] == 0xFF and head[1] & 0xF6 == 0xF0 and head[2] & 0x3C < 0x34
    if head[4:8] == b"ftyp" or (head.startswith(b"RIFF") and head[8:12] != b"WAVE"):  # Photographs use these too.
        import filetype

        return not filetype.is_image(head)
    return is_mpeg_frame or is_aac_frame or head.startswith(_SIGNATURES)
