"""Every relative link in the project's Markdown must lead to a file, and to a heading in it."""

import re
import sys
from collections import Counter
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CODE_BLOCK = re.compile(r"^ *```.*?^ *```$", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`]*`")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
LINK_TARGET = re.compile(r"\]\(([^)\s]+)\)")


def prose(page):
    """The page without its code blocks, where `#` starts a comment and not a heading."""
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives the headings. A repeated heading gets a number."""
    seen = Counter()
    for heading in HEADING.findall(prose(page)):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def relative_links(page):
    targets = LINK_TARGET.findall(CODE_SPAN.sub("", prose(page)))
    return [target for target in targets if "://" not in target]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def main():
    pages = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/**/*.md")])
    links = [(page, link) for page in pages for link in relative_links(page)]
    broken = [(page, link) for page, link in links if not resolves(page, link)]
    for page, link in broken:
        print(f"{page.relative_to(PROJECT)}: broken link to {link}")
    print(f"{len(links) - len(broken)} of {len(links)} links resolve")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
