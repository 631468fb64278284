"""Runs schemathesis on the REST description, against a server of its own on loopback.

    python bench/api_fuzz.py [--player] [any option of `schemathesis run`]

The store is a scratch file that holds a small story. Most requests are steered to that campaign
and its names, so that they get past the 404s.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import talekeeper as tk

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from rest.story import served, tell

CONFIG = """
[parameters]
"path.campaign" = "ashfall"
"path.subject" = "sam"
"path.turn_id" = 5
"path.thread_id" = "t7"
"path.ledger" = "world"
"query.branch" = "main"
"query.viewer" = "Ilse"

[checks]
# No model is set, and the routes that need one say so.
not_a_server_error.expected-statuses = ["2xx", "4xx", "503"]
# A schema cannot say which names are in the cast, or which text is a date.
positive_data_acceptance.expected-statuses = ["2xx", "400", "403", "404", "409", "413", "503"]
"""


def main():
    options = [each for each in sys.argv[1:] if each != "--player"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schemathesis.toml").write_text(CONFIG)
        os.environ["TALEKEEPER_CONFIG"] = os.devnull
        os.environ.pop("TALEKEEPER_MODEL", None)
        with tk.Library(Path(folder, "fuzz.db"), vectors="none") as library:
            tell(library.open("ashfall"))
            token = library.new_token(*["ashfall", "Ilse"] * ("--player" in sys.argv))
            with served(library, token="unused") as client:
                command = [Path(sys.executable).with_name("schemathesis"), "run"]
                command += [f"{client.base_url}openapi.json", "--seed", "1"]
                command += ["--header", f"Authorization: Bearer {token}"]
                # These would take away the campaign or the token that the rest need.
                spared = (
                    "^(delete_campaign|rename_campaign|revoke_token|erase_trends|disable_trends)$"
                )
                command += ["--exclude-operation-id-regex", spared]
                return subprocess.run([*command, *options], cwd=folder).returncode


if __name__ == "__main__":
    sys.exit(main())
