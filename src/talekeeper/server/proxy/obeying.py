"""Carrying out a player's commands."""

from talekeeper.campaign import Campaign
from talekeeper.errors import InvalidInputError, NotFoundError
from talekeeper.language.tokens import clipped
from talekeeper.language.words import words
from talekeeper.server.proxy.commands import Command, Verb, several

_SHOWN = 5


def obey(campaign: Campaign, command: Command, player: str) -> str:
    """Returns what to tell the player. They can ask about, and forget, only what they know."""
    verb, argument = command.verb, command.argument
    if not argument:
        raise InvalidInputError(f'Say who or what, after "{verb}:".')
    if verb is Verb.RECALL:
        hits = campaign.recall(argument, player, limit=_SHOWN)
        close = (hit for hit in hits if hit.score >= hits[0].score / 2)
        found = [": ".join(filter(None, [h.speaker, clipped(h.text, 300, len)])) for h in close]
        return _listed("This is what you know:", found) if found else "You know nothing of that."
    if verb is Verb.REMEMBER:
        campaign.remember(argument, by=player, to=campaign.present())
        return "Remembered."
    if verb is Verb.FORGET:
        return _forget(campaign, argument, player)
    names = several(argument, {each.name for each in campaign.cast})
    if not names:
        raise InvalidInputError(f'Name someone after "{verb}:".')
    (campaign.enter if verb is Verb.ENTER else campaign.leave)(*names)
    return f"{'Now here' if verb is Verb.ENTER else 'Now away'}: {', '.join(names)}."


def _forget(campaign: Campaign, description: str, player: str) -> str:
    wanted = set(words(description))
    threads = [
        thread
        for thread in campaign.threads(player)
        if wanted and wanted <= set(words(f"{thread.summary} {thread.details}"))
    ]
    if not threads:
        raise NotFoundError(
            "No memory that you know has all those words. What was said in a turn stays until you "
            "edit the message, or run `talekeeper erase`."
        )
    if len(threads) > 1:
        summaries = [thread.summary for thread in threads[:_SHOWN]]
        raise InvalidInputError(_listed("Give more words, to choose one of these:", summaries))
    campaign.memory.forget(threads[0].id)
    return f"Forgotten: {threads[0].summary}"


def _listed(heading: str, items: list[str]) -> str:
    return "\n".join([heading, *(f"- {' '.join(item.split())}" for item in items)])
