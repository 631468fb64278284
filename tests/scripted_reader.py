"""A stand-in for a model that reads well: it claims only what it can quote from its prompt."""

import re

from scripted_model import prompt_of

_FACT = re.compile(r"The (\w+) is (?:now )?([\w ]+)\.")


def shown(request, title):
    """The lines under one title of a prompt."""
    section = prompt_of(request).partition(f"# {title}\n")[2].partition("\n\n")[0]
    return section.splitlines()


def reads_well(request):
    """Sums up by repeating what it was shown, so any leak into a prompt becomes a leak out of it.

    A sentence such as "The key is lost." becomes a ledger line.
    """
    if summaries := shown(request, "Summaries"):
        return {"summary": [_sentence(line[2:][:200]) for line in summaries]}
    if memories := shown(request, "Memories"):
        return {"summary": memories[0][2:90], "details": memories[-1][2:300]}
    said = [line.partition(": ")[2] for line in shown(request, "Turns")]
    longest = sorted(said, key=len, reverse=True)[:4]
    known = [line.partition(") ")[2] for line in shown(request, "Known lines")]
    return {
        "summary": [
            *(_sentence(text[:200]) for text in said if text in longest),
            *({"quote": longest[0][:200], "text": line} for line in known[:2]),
        ],
        "ledger": [
            {"quote": fact[0], "ledger": "world", "line": f"{fact[1]}: {fact[2]}", "replaces": 0}
            for text in said
            for fact in _FACT.finditer(text)
        ],
    }


def _sentence(text):
    whole_words = text.rpartition(" ")[0] if len(text) == 200 else text
    return {"quote": whole_words, "text": whole_words}
