"""The facade's part for chats."""

from talekeeper.campaign.handle import Handle


class Chatting(Handle):
    pass
