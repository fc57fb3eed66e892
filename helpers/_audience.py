"""Whether a notebook is running for the site or for a reader."""

import os


def is_book_build() -> bool:
    """Tell whether the site's build is running this notebook, with no reader at it."""
    return os.environ.get("BOOK_STATIC") == "1"
