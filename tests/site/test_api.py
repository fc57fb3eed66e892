"""The appendix on the package lists every public name, and says where it is taught."""

import importlib
import inspect
import pkgutil
import re

import pytest

import helpers
from tests.book.sources import all_pages, source
from tests.support.project import read_html


@pytest.fixture(scope="module")
def entries(site):
    page = read_html(site / "chapters/appendix/api.html")
    return {entry["id"]: entry for entry in page.select(".api-entry")}


def public_names():
    for found in pkgutil.iter_modules(helpers.__path__, "helpers."):
        if found.name == "helpers.site" or "._" in found.name:
            continue
        module = importlib.import_module(found.name)
        defined = [
            name
            for name, thing in vars(module).items()
            if not name.startswith("_")
            and (inspect.isfunction(thing) or inspect.isclass(thing))
            and thing.__module__ == found.name
        ]
        for name in getattr(module, "__all__", defined):
            yield f"{found.name}.{name}"


def test_no_public_name_is_missing(entries):
    names = set(public_names())
    assert "helpers.solvers.fit_svm" in names
    assert sorted(names - set(entries)) == []


def test_no_name_that_a_chapter_imports_is_missing(entries):
    code = "\n".join(source(cell) for page in all_pages() for cell in page.code_cells)
    imports = re.findall(r"from (helpers\.\w+) import (\([^)]*\)|.*)", code)
    used = {
        f"{module}.{name}"
        for module, names in imports
        for name in re.findall(r"\w+", re.sub(r" as \w+|#.*", "", names))
    }
    assert used
    assert sorted(used - set(entries)) == []


def test_each_name_links_to_another_page_of_the_book(entries):
    links = {
        name: e.select(".api-page a[href*='.html#']") for name, e in entries.items()
    }
    assert [name for name, found in links.items() if not found] == []
    assert (
        links["helpers.norms.weak_lp_norm"][0]["href"] == "../weak-lp.html#ch-weak-lp"
    )
