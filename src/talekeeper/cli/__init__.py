"""The `talekeeper` command. A command's module is loaded only when it runs, to start fast."""

import gc
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from talekeeper.cli.output import printable
from talekeeper.errors import TalekeeperError

_COMMANDS = {
    "Start": {
        "demo": "demo:demo",
        "import": "files:import_files",
        "export": "files:export",
        "campaigns": "campaigns:app",
    },
    "Read": {
        "log": "reading:log",
        "recall": "reading:recall",
        "context": "reading:context",
        "recap": "threads:recap",
        "threads": "threads:threads",
        "check": "threads:check",
        "ledger": "ledgers:ledger",
        "trends": "trends:trends",
        "status": "status:status",
        "doctor": "doctor:doctor",
    },
    "Write": {
        "add": "playing:add",
        "scene": "playing:scene",
        "enter": "playing:enter",
        "leave": "playing:leave",
        "reveal": "playing:reveal",
        "cast": "playing:cast",
        "session": "playing:session",
        "language": "playing:language",
        "remember": "threads:remember",
        "thread": "threads:thread",
        "event": "threads:event",
        "enrich": "enrich:enrich",
    },
    "Undo": {
        "edit": "undoing:edit",
        "swipe": "undoing:swipe",
        "rewind": "undoing:rewind",
        "redo": "undoing:redo",
        "branch": "undoing:branch",
        "erase": "undoing:erase",
    },
    "Connect": {
        "serve": "serve:serve",
        "token": "serve:token",
        "mcp": "mcp:mcp",
        "play": "play:play",
        "discord": "discord:discord",
    },
}


def build_app() -> App:
    app = App(
        name="talekeeper",
        help="Long-term memory for AI game masters and characters.",
        default_parameter=Parameter(negative=(), show_default=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for title, commands in _COMMANDS.items():
        group = Group.create_ordered(title)
        for order, (name, target) in enumerate(commands.items()):
            app.command(f"talekeeper.cli.{target}", name=name, group=group, sort_key=order)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status. A command may return a status of its own."""
    try:
        return int(build_app()(arguments, exit_on_error=False, print_error=False) or 0)
    except UnusedCliTokensError as error:
        extra = " ".join(error.unused_tokens or ())
        _complain(f'Did not expect "{extra}". Put text or a name that has spaces in quotes.')
        return 2
    except CycloptsError as error:
        _complain(f"{error} See: talekeeper {' '.join([*(error.command_chain or ()), '--help'])}")
        return 2
    except BrokenPipeError:  # Such as `| head`. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except TalekeeperError as error:
        _complain(str(error))
        return 1
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        return 1
    except KeyboardInterrupt:
        _complain("Stopped. What was not finished was not stored.")
        return 130


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(50_000)  # Loading a long campaign makes many objects, and no garbage.
    logging.basicConfig(format="talekeeper: %(message)s")
    status = run(sys.argv[1:])
    gc.freeze()  # Spares a last search for garbage among a whole campaign's objects.
    sys.exit(status)


def _complain(message: str) -> None:
    print(f"talekeeper: {printable(message)}", file=sys.stderr)
