"""Each relative link of the manual leads to a file and a heading that exist, and the index leads to every page."""
import re
from urllib.parse import unquote

import pytest

from harness import PROJECT, read, write

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md"), PROJECT / "tools/vscode/README.md"])


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$|<!--.*?-->", "", read(page))


def anchors(page):
    """As GitHub makes them from the headings."""
    names = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall("(?m)^#+ (.*)", prose(page))]
    return {f"{name}-{earlier}" if (earlier := names[:index].count(name)) else name for index, name in enumerate(names)}


def links(page):
    """Gives the text of each relative one, its file and its anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub("`[^`]*`", "", prose(page))):
        if not re.match("[a-z]+:", link):
            path, _, anchor = unquote(link).partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


def broken_links(page):
    return [link for link, file, anchor in links(page) if not file.exists() or (anchor and anchor not in anchors(file))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links(page):
    assert broken_links(page) == []


def test_the_index_has_every_page():
    index = PROJECT / "docs/README.md"
    assert set(PROJECT.glob("docs/**/*.md")) - {file for _, file, _ in links(index)} == {index}


def test_broken_links_are_found(tmp_path):
    write(tmp_path / "other.md", "## `bide run`, and more\n## Twice\n## Twice\n```sh\n# comment\n```\n")
    write(tmp_path / "page.md", "# Top\n[`a`](other.md#bide-run-and-more) [b](other.md#twice-1) [c](#top) `f[0](x)`\n"
                                "[d](lost.md) [e](other.md#comment) [f](#twice) ![g](lost.png)\n")
    assert broken_links(tmp_path / "page.md") == ["lost.md", "other.md#comment", "#twice", "lost.png"]
