"""The examples in the README and the manual run as written."""

import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import talekeeper as tk
from talekeeper.sample import load_sample

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    return [t for t in tokens(page) if t.type == "fence" and t.info in ("python", "console")]


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tk.Library() as library:
        load_sample(library)
    namespace = {"__name__": "example"}
    for example in examples(page):
        if example.info == "python":
            source = "\n" * (example.map[0] + 1) + example.content
            exec(compile(source, str(page), "exec"), namespace)
            continue
        for line in example.content.replace("\\\n", "").splitlines():
            if line.startswith("$ talekeeper "):
                ran = cli(*shlex.split(line, comments=True)[2:])
                assert ran.status == 0, f"{line}\n{ran.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = [each.attrs.get("href") or each.attrs.get("src") or "" for each in inline]
    local = [target.partition("#")[0] for target in targets if "://" not in target]

    assert [target for target in local if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")

    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
