"""Keys as the scenes get them: a typed character, or one of these."""

from enum import StrEnum


class Key(StrEnum):
    """Each is also a line of keys.toml, and a name in braces for `--keys`."""

    ENTER = "enter"
    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"
    RUBOUT = "rubout"
    RESTART = "restart"
    MENU = "menu"
    HELP = "help"
    TABLE = "table"
    MUTE = "mute"
    SPEED = "speed"
    SCAN_LINES = "scan_lines"
    CALM = "calm"
    FULL_SCREEN = "full_screen"
    QUIT = "quit"
    PLAY = "play"
    STOP = "stop"
    REWIND = "rewind"
    FORWARD = "forward"
    FINISH = "finish"
    VOLUME_UP = "volume_up"
    VOLUME_DOWN = "volume_down"
    TONE_UP = "tone_up"
    TONE_DOWN = "tone_down"
