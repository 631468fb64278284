"""Taking a channel's messages into the story. Each is one turn, however often it is seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from talekeeper import GM, Campaign, ConflictError, NotFoundError
from talekeeper.cast.story_time import counted
from talekeeper.discord.messages import key_of


@dataclass(frozen=True)
class Line:
    """A message. It has no speaker if it is not to be recorded."""

    channel: int
    id: int
    at: datetime
    speaker: str | None
    text: str
    is_the_bots: bool = False

    @property
    def key(self) -> str:
        return key_of(self.channel, self.id)


def latest_message(campaign: Campaign, channel: int) -> int:
    """The id of the newest message of a channel that is among the latest turns, or 0."""
    return max(_message_ids(campaign, channel, last=200), default=0)


def follow_edit(campaign: Campaign, key: str, text: str) -> bool:
    for turn_id in campaign.keyed(key):
        with suppress(NotFoundError, ConflictError):  # It was rewound, or erased.
            if campaign.turn(turn_id, GM).text != text:
                campaign.edit(turn_id, text)
                return True
    return False


def read_in(campaign: Campaign, lines: Sequence[Line]) -> str:
    """Bring the story in line with a stretch of the channel, oldest first, and say what changed."""
    if not lines:
        return "There are no messages to read. May the bot read this channel's history?"
    latest = campaign.turns(GM, last=1)
    # The bot's posts are the story's own turns already, unless this is a new campaign.
    spoken = [each for each in lines if each.speaker and each.text]
    spoken = [each for each in spoken if not (latest and each.is_the_bots)]
    unknown = [each for each in spoken if not campaign.keyed(each.key)]
    new = [each for each in unknown if not latest or each.at > latest[0].at]
    with campaign.transaction():
        edited = sum(follow_edit(campaign, each.key, each.text) for each in spoken)
        campaign.add_many(
            {"speaker": n.speaker, "text": n.text, "at": n.at, "key": n.key} for n in new
        )
    campaign.prepare()
    there = {each.id for each in lines}
    known = _message_ids(campaign, lines[0].channel, last=None).items()
    gone = [turn for at, turn in known if lines[0].id < at < lines[-1].id and at not in there]
    if gone:
        campaign.erase(*gone)
    changes = f"{len(new)} new, {edited} edited, {len(gone)} deleted"
    report = f"Read {counted(len(lines), 'message')}: {changes}."
    if older := len(unknown) - len(new):
        report += (
            f" Left out: {older} from before the story's latest turn. To read those too, /setup a "
            "new campaign here and run /history first."
        )
    return report


def _message_ids(campaign: Campaign, channel: int, last: int | None) -> dict[int, int]:
    """Each message's turn."""
    prefix = key_of(channel)
    keys = ((turn.key or "", turn.id) for turn in campaign.turns(GM, last=last))
    ids = ((key.removeprefix(prefix), turn) for key, turn in keys if key.startswith(prefix))
    return {int(message): turn for message, turn in ids if message.isdecimal()}
