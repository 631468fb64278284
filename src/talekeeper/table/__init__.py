"""A game to play: a GM, a party of people and models, and dice. It uses the library as any host
would. The terminal and Discord are two faces on it."""

from talekeeper.table.commands import COMMANDS, Answer, Caller, command_called
from talekeeper.table.game import Table
from talekeeper.table.settings import TableSettings

__all__ = ["COMMANDS", "Answer", "Caller", "Table", "TableSettings", "command_called"]
