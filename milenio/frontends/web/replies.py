"""The shapes of all that goes between the page's script and its Python. page/replies.ts is generated from these."""

from typing import Annotated, Literal, NotRequired, TypedDict

Use = Literal["game", "deck", "inside"]
Download = Annotated[None, "Blob"]
"""A call that returns this has sent a file to the script in parts."""


class Pixels(TypedDict):
    width: int
    height: int
    rgba: bytes


class Label(TypedDict):
    title: str
    machine: str
    band: str


class Kept(TypedDict):
    text: str
    """A file's content, with a character for each byte."""
    time: float


Stored = dict[str, Kept | None]
"""Files by their paths within the game's folder. None is a file that is gone."""


class Happening(TypedDict, total=False):
    """One thing that a person, or another tab, did."""

    key: str
    tap: tuple[int, int]
    screen: int
    """A key or a tap that has this counts only while that screen is up."""
    hover: tuple[int, int] | None
    line: str
    language: str
    fullScreen: bool
    stored: Stored
    isKept: bool


class Order(TypedDict):
    """One thing for a sound channel to do."""

    channel: int
    samples: NotRequired[bytes]
    """These take the place of whatever is playing. If there are none, it stops."""
    rate: NotRequired[int]
    loop: NotRequired[bool]
    paused: NotRequired[bool]
    volume: NotRequired[float]


class Knobs(TypedDict):
    button: str
    volume: str
    tone: str


class Device(TypedDict):
    label: Label
    moving: bool
    readout: str
    deck: Knobs | None


class Choice(TypedDict):
    key: str
    words: str
    isPinned: bool


class Bookmark(TypedDict):
    """What a tab is showing, for a reload to go on from."""

    machine: str | None
    save: str | None
    """The name of its game's file."""
    finished: str | None
    """The game that it has just seen won, as a save would hold it."""


class Panel(TypedDict):
    """All that the controls beside the picture show."""

    screen: int
    """This number changes whenever a press would come to mean something else."""
    buttons: list[Choice]
    enter: str
    """What a tap does where there are no buttons."""
    isSkippable: bool
    advice: str
    command: str | None
    device: Device | None
    restartKey: str
    isOn: bool
    bound: dict[str, str]
    listening: bool
    language: str
    mute: bool
    calm: bool
    scanLines: bool
    fullScreen: bool
    bookmark: Bookmark
    quitting: bool


class Frame(TypedDict):
    """Whatever has changed since the last one."""

    picture: Pixels | None
    panel: Panel | None
    sounds: list[Order]
    stored: Stored
    complaints: list[str]


class Colours(TypedDict):
    """How a CPC's screen is shown."""

    mode: int
    inks: list[int]
    """The colour of each of the mode's pens."""
    palette: list[str]


class Screen(TypedDict):
    pixels: Pixels
    shape: tuple[int, int]
    """Its size once its pixels are square."""
    colours: Colours | None


class Row(TypedDict):
    """A block that can be wound to."""

    start: float
    """Its time in its run's audio."""
    time: str
    """Its time on the whole tape."""
    number: int
    holds: str
    name: str
    size: int | None
    bad: bool


class Stretch(TypedDict):
    """One of a tape's parts."""

    title: str
    rows: list[Row]


class Run(TypedDict):
    """The parts up to a stop."""

    seconds: float
    parts: list[Stretch]


class Reel(TypedDict):
    """A tape on the deck."""

    label: Label
    command: str
    machine: str | None
    bauds: list[int]
    has48kStops: bool
    screen: Screen | None
    faults: list[str]
    runs: list[Run]


class FileRow(TypedDict):
    cells: list[str]
    view: Literal["program", "text", "screen"] | None
    saveAs: str
    bad: bool


class Description(TypedDict):
    name: str
    stem: str
    summary: str
    notes: list[str]
    faults: list[str]
    warnings: list[str]
    files: list[FileRow]
    isDisk: bool
    blocks: list[list[str]]
    leftOut: int
    hasScreen: bool
    formats: list[str]


class Listing(TypedDict):
    text: str
    warnings: list[str]


class Remedy(TypedDict):
    argument: str
    value: str | list[str] | bool | None


class Success(TypedDict):
    value: object
    told: list[str]


class Refusal(TypedDict):
    error: str
    kind: Literal["input", "loss", "packed audio", "ours", "download", "cancelled"]
    remedies: list[Remedy]
