"""The Sphinx extension that turns the chapters into the book's site and its PDF.

Each module does one job and connects any events it needs. ``docs/site.md`` lists them.
"""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from helpers.site import (
    anchors,
    api,
    boxes,
    citations,
    downloads,
    execution,
    look,
    permalinks,
    printing,
    repository,
    sheets,
)


def setup(app: Sphinx) -> ExtensionMetadata:
    """Register every part of the extension."""
    basics = (execution, look, anchors, boxes, citations, permalinks, repository)
    for module in (*basics, api, downloads, sheets, printing):
        module.setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
