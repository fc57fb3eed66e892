"""The names of numbered things, which the site and the PDF share: "Lemma 3.2"."""

from docutils import nodes
from sphinx.environment import BuildEnvironment


def section_name(env: BuildEnvironment, docname: str, section: nodes.section) -> str:
    """Name a chapter, appendix or section, or give "" if it has no number."""
    is_page = isinstance(section.parent, nodes.document)
    anchor = "" if is_page else "#" + section["ids"][0]
    number = env.toc_secnumbers.get(docname, {}).get(anchor)
    if not number:
        return ""
    if not is_page:
        return _name("Section", number)
    return _name("Chapter" if isinstance(number[0], int) else "Appendix", number)


def item_name(env: BuildEnvironment, docname: str, item: nodes.Element) -> str:
    """Name a statement, exercise or figure, or give "" if it has no number."""
    for counter, numbers in env.toc_fignumbers.get(docname, {}).items():
        if item["ids"] and (number := numbers.get(item["ids"][0])):
            return _name(item.get("realtype", counter).title(), number)
    return ""


def _name(kind: str, number: tuple[int | str, ...]) -> str:
    return f"{kind} {'.'.join(map(str, number))}"
