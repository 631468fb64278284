"""Opting in and out, and finding all that is held on a subject."""

import msgspec

from talekeeper.cast.story import Story
from talekeeper.errors import ConflictError, InvalidInputError
from talekeeper.inputs import checked_name, folded
from talekeeper.journal.entries import NOW
from talekeeper.journal.journal import Journal
from talekeeper.trends.course import identity
from talekeeper.trends.entries import About, Consent, Episode, Run
from talekeeper.trends.subjects import find_consent


def enable(story: Story, name: str, character: bool | None, **choices: object) -> Consent:
    """Opt a subject in, or change their choices. One that is None stays as it was."""
    choices = {choice: value for choice, value in choices.items() if value is not None}
    for choice, value in {
        **choices,
        "character": False if character is None else character,
    }.items():
        if choice == "profile" and value not in ("mvp", "full"):
            raise InvalidInputError(f"There is no profile {value!r:.40}. Use mvp or full.")
        if choice != "profile" and not isinstance(value, bool):
            raise InvalidInputError(f"{choice} must be true or false, not {value!r:.40}.")
    before = find_consent(story.journal, story.roster, name)
    if before and character not in (None, before.character):
        raise ConflictError(
            f'"{before.subject}" already has trends as '
            f"{'a character' if before.character else 'a real person'}. Erase those first."
        )
    after = msgspec.structs.replace(
        before or _first_consent(story, checked_name(name), character), active=True, **choices
    )
    if after.character and after.companion:
        raise InvalidInputError("Only a real person can have a companion chat.")
    if after != before:
        _record(story, after)
    return after


def disable(story: Story, consent: Consent) -> None:
    if consent.active:
        # Opting in again must not bring back a wider choice that has been forgotten since.
        _record(story, msgspec.structs.replace(consent, active=False, in_brief=False))


def held_on(journal: Journal, consent: Consent) -> list[About]:
    """A subject's entries on every branch, copies included."""
    ids = (each for kind in (Consent, Episode, Run) for each in journal.ids_by_kind.get(kind, ()))
    entries = map(journal.entries.__getitem__, sorted(ids))
    return [e for e in entries if isinstance(e, About) and identity(e) == identity(consent)]


def _first_consent(story: Story, name: str, character: bool | None) -> Consent:
    if character is None:
        found = story.roster.find(name)
        players = {folded(each.player) for each in story.roster.characters if each.player}
        character = bool(found and (found.model or found.player)) and folded(name) not in players
    if character:
        name = story.roster.character(name).name
    return Consent(subject=name, character=character, profile=story.policy.trends.profile, to=())


def _record(story: Story, consent: Consent) -> None:
    story.branch.append([msgspec.structs.replace(consent, origin=0, at=NOW)])
