"""Ledgers and lore: reading, editing, history, and who knows each block."""

from typing import Annotated, Literal

from fastapi import Form, Query, Response

from talekeeper.errors import ConflictError, InvalidInputError, NotFoundError
from talekeeper.inputs import checked_text, folded
from talekeeper.ledgers.merging import line_digests, merged
from talekeeper.ledgers.names import ledger_name
from talekeeper.server.pages.addresses import at
from talekeeper.server.pages.forms import Field, Names, as_typed
from talekeeper.server.pages.routing import page_router
from talekeeper.server.pages.visit import Directing, Visit, Visiting
from talekeeper.server.pages.wording import listed

router = page_router()

Page = Annotated[int, Query(ge=1)]
BLOCKS_A_PAGE = 40
REVISIONS_A_PAGE = 20


@router.get(at("ledgers"))
def read(visit: Visiting, name: str = "") -> Response:
    ledgers = visit.campaign.ledgers
    name = name or next(iter(ledgers.names(visit.viewer)), "")
    text = ledgers.read(name, visit.viewer) if name else ""
    return _show(visit, "ledger", name, text=text)


@router.get(at("ledger-editor"))
def editor(visit: Directing, name: str = "") -> Response:
    text = visit.campaign.ledgers.read(name) if name else ""
    return _show(visit, "ledger_editor", name, text=text, base=" ".join(line_digests(text)))


@router.get(at("ledger-history"))
def history(visit: Visiting, name: str, page: Page = 1) -> Response:
    revisions = visit.campaign.ledgers.history(name, visit.viewer)[::-1]
    end = page * REVISIONS_A_PAGE
    shown, has_more = revisions[end - REVISIONS_A_PAGE : end], len(revisions) > end
    return _show(visit, "ledger_history", name, revisions=shown, page=page, has_more=has_more)


@router.get(at("ledger-blocks"))
def blocks(visit: Directing, name: str, page: Page = 1) -> Response:
    ledgers, end = visit.campaign.ledgers, page * BLOCKS_A_PAGE
    every = ledgers.blocks(name)
    shown = [(block, ledgers.who_knows(block.id)) for block in every[end - BLOCKS_A_PAGE : end]]
    return _show(visit, "ledger_blocks", name, blocks=shown, page=page, has_more=len(every) > end)


@router.get(at("lore"))
def lore(visit: Visiting, name: str) -> Response:
    parts = [each for each in visit.campaign.ledgers.lore(visit.viewer) if each.name == name]
    if not parts:
        raise NotFoundError(f'There is no lore called "{name}".')
    return _show(visit, "lore", "", lore=parts)


def _show(visit: Visit, view: str, name: str, /, **values: object) -> Response:
    ledgers = visit.campaign.ledgers
    return visit.show(
        view,
        name=name and ledger_name(name),
        names=ledgers.names(visit.viewer),
        lore_names=list(dict.fromkeys(each.name for each in ledgers.lore(visit.viewer))),
        proposals=ledgers.proposals() if visit.is_gm else [],
        **values,
    )


@router.post(at("save-ledger"))
def save(visit: Directing, name: Field = "", text: Field = "", base: Field = "") -> Response:
    """`base` stands for the text that the editor opened, so what play wrote since is kept."""
    ledgers, name = visit.campaign.ledgers, ledger_name(name)
    typed = checked_text(as_typed(text), f"The ledger {name}")

    def write() -> None:
        exists = folded(name) in map(folded, ledgers.names())
        now, opened = ledgers.read(name) if exists else "", base.split()
        if now and not opened:
            raise ConflictError(f"There is already a {name}. Edit it, or choose another name.")
        if not (exists or typed.strip()):
            raise InvalidInputError("A new ledger needs some text.")
        both = typed if line_digests(now) == opened else merged(opened, now, typed)
        if both is None:
            raise ConflictError(
                "The same lines were changed while you were editing, so nothing was saved. "
                "Copy your text, and open the editor again."
            )
        ledgers.write(name, as_typed(both, like=now))

    its_page = visit.url("ledgers", name=name)
    return visit.change(write, f"{name} is saved.", its_page, "" if base else "ledgers")


@router.post(at("change-block"))
def change_block(
    visit: Directing,
    block_id: Annotated[str, Form(alias="id")],
    do: Annotated[Literal["confirm", "dismiss", "reveal"], Form()],
    names: Names,
) -> Response:
    ledgers = visit.campaign.ledgers
    if do == "confirm":
        return visit.change(lambda: ledgers.confirm(block_id), "The change is accepted.")
    if do == "dismiss":
        return visit.change(lambda: ledgers.dismiss(block_id), "Your wording stays.")
    return visit.change(lambda: ledgers.reveal(block_id, to=names), f"Revealed to {listed(names)}.")
