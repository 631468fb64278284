"""Runs a command in the project's own environment, which it sets up on first use.

    python run.py talekeeper demo
    python run.py pytest

It needs only Python. If uv is not installed, it is put in `.uv/` here, and nowhere else.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def find_uv():
    own = ROOT / ".uv"
    scripts = own / ("Scripts" if os.name == "nt" else "bin")
    found = shutil.which("uv") or shutil.which("uv", path=scripts)
    if not found:
        print(f"Installing uv in {own}", file=sys.stderr)
        venv.create(own, with_pip=True)
        subprocess.run([scripts / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return found or shutil.which("uv", path=scripts)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    # The command itself needs none of the development tools, which take longer to install.
    groups = ["--no-dev"] if sys.argv[1] == "talekeeper" else []
    try:
        sys.exit(subprocess.call([find_uv(), "run", "--project", ROOT, *groups, *sys.argv[1:]]))
    except KeyboardInterrupt:
        sys.exit(130)
