"""The facade. Each part checks its arguments, takes the lock and delegates."""

from talekeeper.campaign.architect import Enriching
from talekeeper.campaign.browsing import Browsing
from talekeeper.campaign.chats import Chatting
from talekeeper.campaign.files import Filing
from talekeeper.campaign.ledgers import Ledgering
from talekeeper.campaign.playing import Playing
from talekeeper.campaign.reading import Reading
from talekeeper.campaign.threads import Threading
from talekeeper.campaign.trends import Trending
from talekeeper.campaign.undoing import Undoing


class Campaign(
    Filing, Chatting, Enriching, Ledgering, Trending, Threading, Browsing, Reading, Undoing, Playing
):
    """One story and a current branch in it. Get one from `talekeeper.open` or a `Library`."""
