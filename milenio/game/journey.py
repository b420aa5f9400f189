"""Each year's headlines, and each player's career. The window and the terminal tell the same."""

from bisect import bisect

from milenio.assets.model import Assets
from milenio.rules.state import Player
from milenio.rules.values import FIRST_YEAR

HEADLINES = 6
"""That each year has, all about its picture."""
PROMOTIONS = (3, 6, 9)
"""The Stars at which a career takes its next step."""


def headline(assets: Assets, year: int, seat: int, edition: int) -> str:
    """Return one of a year's headlines. Players who follow one another into a year read different ones."""
    return assets.text("journey.headlines", (year - FIRST_YEAR) * HEADLINES + (year + seat + edition) % HEADLINES)


def next_edition(edition: int) -> int:
    """Return the edition for a rematch, in which up to three players read nothing that they read before."""
    return (edition + HEADLINES // 2) % HEADLINES


def rank(player: Player) -> int:
    """From 0 to 3."""
    return bisect(PROMOTIONS, player.star)


def step(assets: Assets, profession: int, rank: int) -> str:
    """Return what someone of that profession and rank does."""
    return assets.text("journey.ranks", profession * (len(PROMOTIONS) + 1) + rank)


def career(assets: Assets, player: Player) -> str:
    """Return what a player has come to in their profession, as a sentence with no full stop."""
    return assets.text("journey.career", name=player.name, word=step(assets, player.profession, rank(player)))
