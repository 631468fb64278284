"""Who has opted in, whose words are theirs, and who may see their trends."""

from dataclasses import dataclass

from talekeeper.cast.roster import Character, Roster
from talekeeper.errors import NotFoundError
from talekeeper.inputs import checked_name, folded
from talekeeper.journal.journal import Journal
from talekeeper.trends.course import identity
from talekeeper.trends.entries import Consent


@dataclass(frozen=True)
class Subject:
    """Someone whose trends are kept, and their choices."""

    name: str
    character: bool
    profile: str
    in_brief: bool
    companion: bool
    active: bool


def subject_from(consent: Consent) -> Subject:
    return Subject(
        consent.subject,
        consent.character,
        consent.profile,
        consent.in_brief,
        consent.companion,
        consent.active,
    )


def consent_log(journal: Journal) -> list[Consent]:
    """Every choice made on any branch, oldest first: a withdrawal must hold on all of them."""
    entries = map(journal.entries.__getitem__, journal.ids_by_kind.get(Consent, ()))
    by_ref = {entry.ref: entry for entry in entries if isinstance(entry, Consent)}
    return [by_ref[ref] for ref in sorted(by_ref)]


def consents(journal: Journal) -> list[Consent]:
    """Each subject's standing choices, in order of name."""
    latest = {identity(each): each for each in consent_log(journal)}
    return [latest[each] for each in sorted(latest)]


def find_consent(journal: Journal, roster: Roster, name: str) -> Consent | None:
    return _named(consents(journal), roster, name)


def visible_consents(journal: Journal, roster: Roster, viewer: str) -> list[Consent]:
    """The GM sees every subject. Anyone else sees themselves and their own characters."""
    everyone, name = consents(journal), folded(checked_name(viewer))
    character = roster.find(name)
    if character is None:
        theirs = [each for each in roster.characters if folded(each.player or "") == name]
        found = [
            each
            for each in everyone
            if identity(each) == (name, False) or any(is_own(each, one, roster) for one in theirs)
        ]
        if found or theirs:
            return found
        character = roster.character(viewer)
    return [each for each in everyone if character.is_gm or is_own(each, character, roster)]


def visible_consent(
    journal: Journal, roster: Roster, name: str, viewer: str, *, even_withdrawn: bool = False
) -> Consent:
    """The error is the same for a subject who is hidden as for one who never opted in."""
    consent = _named(visible_consents(journal, roster, viewer), roster, name)
    if consent is None or not (consent.active or even_withdrawn):
        raise NotFoundError(
            f'"{checked_name(name)}" has not opted in to trends in {journal.name}, or they are not '
            "yours to see. With their agreement, enable trends for them first."
        )
    return consent


def is_own(consent: Consent, character: Character, roster: Roster) -> bool:
    """Whether the subject is this character, or is the real person who speaks for them."""
    if consent.character:
        return roster.find(consent.subject) == character
    people = {folded(character.player)} if character.player else character.folded_names
    return not character.model and folded(consent.subject) in people


def is_briefed(consent: Consent, viewer: Character, roster: Roster) -> bool:
    """Whether a viewer's brief may carry the subject's trends."""
    is_their_companion = consent.companion and viewer.model and not viewer.player
    may_see = viewer.is_gm or is_their_companion or is_own(consent, viewer, roster)
    return consent.active and consent.in_brief and may_see


def _named(among: list[Consent], roster: Roster, name: str) -> Consent | None:
    wanted = folded(checked_name(name))
    character = roster.find(wanted)
    exact = (each for each in among if folded(each.subject) == wanted)
    by_alias = (
        each for each in among if character and folded(each.subject) in character.folded_names
    )
    return next(exact, None) or next(by_alias, None)
