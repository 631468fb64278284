"""Prompts: instructions from text files, and the speaker's own brief."""

from dataclasses import dataclass
from pathlib import Path
from string import Template

from talekeeper import GM, Campaign, Context, InvalidInputError, count_tokens
from talekeeper.architect.prompts import prompt as read_prompt
from talekeeper.policy.architect import ArchitectPolicy
from talekeeper.table.order import Cue, Occasion
from talekeeper.table.settings import TableSettings

_OWN = Path(__file__).with_name("prompts")
_LEAST_BRIEF = 300
_FRAMING = 10
"""Tokens kept for the joins between a prompt's pieces."""


@dataclass(frozen=True)
class Prompt:
    instructions: str
    material: str


class Prompter:
    """Files are read at each use, so an edit to one takes effect in mid-game."""

    def __init__(self, campaign: Campaign, settings: TableSettings) -> None:
        self._campaign = campaign
        self._budget = settings.prompt_tokens
        self._folder = Path(settings.prompts).expanduser() if settings.prompts else _OWN
        if not self._folder.is_dir():
            raise InvalidInputError(f"The folder of prompts, {self._folder}, does not exist.")
        self.room(self._instructions(GM))

    def text(self, prompt: str, /, **values: str) -> str:
        """The user's file of that name, or else the table's, or else the architect's."""
        folders = (each for each in (self._folder, _OWN) if (each / f"{prompt}.md").exists())
        folder = next(folders, None)
        policy = ArchitectPolicy(prompts=str(folder)) if folder else self._campaign.policy.architect
        return Template(read_prompt(prompt, policy)).safe_substitute(values)

    def for_cue(self, cue: Cue) -> tuple[Prompt, Context]:
        instructions = self._instructions(cue.speaker)
        occasion = Occasion.TURN if cue.occasion is Occasion.ASIDE and not cue.to else cue.occasion
        asks = [self.text(occasion, name=cue.speaker, listeners=", ".join(cue.to or ()))]
        if cue.speaker == GM and (party := self._campaign.present()):
            asks.insert(0, f"The party: {', '.join(party[:20])}.")
            if away := [name for name in cue.to or () if name not in party]:
                asks.append(self.text("away", name=", ".join(away)))
        ask = "\n".join([*asks, *cue.notes])
        brief = self._campaign.context(cue.speaker, budget=self.room(instructions, ask))
        return Prompt(instructions, f"{brief.text}\n\n{ask}".strip()), brief

    def room(self, *texts: str) -> int:
        """The tokens that are left for memory."""
        taken = sum(map(count_tokens, texts)) + _FRAMING
        if self._budget - taken < _LEAST_BRIEF:
            raise InvalidInputError(
                f"A budget of {self._budget:,} tokens leaves no room for memory. "
                f"Raise it to {taken + 2 * _LEAST_BRIEF:,} or more."
            )
        return self._budget - taken

    def _instructions(self, speaker: str) -> str:
        prompts = ("gm", "gm_blocks", "ledger_protocol") if speaker == GM else ("character",)
        return "\n\n".join(filter(None, (self.text(each, name=speaker) for each in prompts)))
