"""The facade's part for trends."""

from talekeeper.campaign.handle import Handle


class Trending(Handle):
    pass
