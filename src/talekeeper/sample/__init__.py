"""The sample campaign: three sessions, with a secret, a debt, a symbol that returns and a fork."""

from datetime import datetime, timedelta
from importlib.resources import files

from talekeeper.campaign import Campaign
from talekeeper.library import Library

SAMPLE_NAME = "ashfall"
_PLAYERS = {"Ilse": "sam", "Brann": "kit"}
_LEDGERS = """\
FILE: party.ledger
| Name | Class | User |
|---|---|---|
| Ilse | Smuggler | @sam |
| Brann | Soldier | @kit |
FILE: world.ledger
# Ashfall
- A market town under a volcano. Its reeve is Oda Marsh.
- The bell of Saint Orrin rings by itself before an eruption. It is missing.

# GM only
- Corvin sank the bell because Oda meant to bar the gates when it rang.
"""


def load_sample(library: Library) -> str:
    """Add the sample to a store, unless a campaign already has its name. Returns that name."""
    if SAMPLE_NAME not in library:
        with library.open(SAMPLE_NAME) as campaign:
            play_sample(campaign, library.now())
    return SAMPLE_NAME


def play_sample(campaign: Campaign, now: datetime) -> None:
    """Record the sample in an empty campaign, as three weekly evenings that ended a day ago."""
    script = files(__package__).joinpath("ashfall.txt").read_text(encoding="utf-8").splitlines()
    at, main = now - timedelta(weeks=3, days=1), campaign.current_branch
    with campaign.transaction():
        for name, player in _PLAYERS.items():
            campaign.cast.add(name, player=player)
        campaign.ledgers.save_ledger_files(_LEDGERS)
        for line in script:
            match line.split(" ", 2):
                case ["@", "session"]:
                    at += timedelta(weeks=1)
                    campaign.start_session()
                case ["@", "end"]:
                    campaign.end_session()
                case ["@", "scene", details]:
                    place, present, day = details.split(" | ")
                    campaign.scene(place=place, present=present.split(", "), story_time=day)
                case ["@", "enter", name]:
                    campaign.enter(name)
                case ["@", "leave", name]:
                    campaign.leave(name)
                case ["@", "fork", name]:
                    campaign.branch(name)
                case ["@", "back"]:
                    campaign.switch(main)
                case _:
                    voices, _, text = line.partition(": ")
                    speaker, _, listener = voices.partition(" > ")
                    at += timedelta(minutes=2)
                    # As a batch, so that a model that happens to be set is not paid to read it.
                    turn = {"speaker": speaker, "text": text, "to": listener or None, "at": at}
                    campaign.add_many([turn])
