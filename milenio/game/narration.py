"""What just happened and why, in words. The window and the terminal tell the same story."""

from milenio.assets.model import Assets
from milenio.rules import events
from milenio.rules.choices import Exit
from milenio.rules.events import Event
from milenio.rules.state import Counter, Mode
from milenio.rules.values import LAST_YEAR, MAX_STAR

MODES = (Mode.PEACE, Mode.WAR)
"""In the order of their texts and pictures."""


def toll_points(event: events.TollAsked) -> list[Counter]:
    return [counter for counter in Counter for _ in range(event.asked[counter])]


def story(event: Event, assets: Assets) -> str | None:
    """Return the sentence that tells an event, or None for one that needs no telling."""
    player = event.player

    def say(key: str, index: int = 0, **values: object) -> str:
        return assets.text(key, index, **{"name": player.name, **values})

    match event:
        case events.OddsShown(last_white=None):
            return say("odds", word=say("counter", event.counter), white=event.white)
        case events.OddsShown():
            key = "odds_last" if player.star == (MAX_STAR if event.last_white else 0) else "odds_after"
            return say(key, bool(event.last_white), word=say("counter", event.counter), white=event.white)
        case events.Declined():
            return say("declined")
        case events.BallDrawn(ends_run=False):
            return say("ball", event.white, word=say("counter", event.counter))
        case events.RunEnded(white=True):
            return say("star_won", word=say("feat", player.profession)) if event.stars else say("star_full")
        case events.RunEnded():
            return say("star_lost" if event.stars else "star_none")
        case events.TollAsked(starless=True):
            return say("toll_starless")
        case events.TollAsked():
            first, second = (say("counter", counter) for counter in toll_points(event))
            asked = say("toll_asked", first != second, word=first, rival=second)
            return say("toll_paid" if event.paid else "toll_unpaid", text=asked, year=player.year)
        case events.Donated() if player.year < LAST_YEAR:
            return say("donated", gift=sum(event.given), year=player.year + 1)
        case events.WalkedAway():
            return say("walked_away")
        case events.HatWasEmpty():
            return say("hat_empty", name=event.players[event.lifter].name)
        case events.TalksEnded():
            return say("hat_found", MODES.index(event.mode), name=event.players[event.finder].name)
        case events.TunnelStopped(years=0, stars=0):
            return say("tunnel_void", {Exit.STARS: 1, Exit.BACK: 2}.get(event.exit, 0))
        case events.TunnelStopped():
            return (
                say("tunnel_stars", stars=event.stars)
                if event.stars
                else say("tunnel_years", event.years > 0, year=player.year)
            )
        case events.FinalDraws() if not event.star:
            return say(
                "final_lost", word=say("star") if all(event.chests) else say("scourge", event.chests.index(False))
            )
        case events.Won():
            return say("ending", player.profession)
    return None
