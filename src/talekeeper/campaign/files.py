"""The facade's part for files."""

from talekeeper.campaign.handle import Handle


class Filing(Handle):
    pass
