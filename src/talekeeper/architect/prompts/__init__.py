"""The prompts, one text file a job. Users override them from a folder of their own."""

from pathlib import Path

from talekeeper.errors import InvalidInputError
from talekeeper.policy.architect import ArchitectPolicy


def prompt(name: str, policy: ArchitectPolicy) -> str:
    file = Path(__file__).with_name(f"{name}.md")
    if policy.prompts:
        folder = Path(policy.prompts).expanduser()
        if not folder.is_dir():
            raise InvalidInputError(f"The folder of prompts, {folder}, does not exist.")
        file = own if (own := folder / file.name).exists() else file
    try:
        return file.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise InvalidInputError(f"Cannot read the prompt {file}: {error}") from None
