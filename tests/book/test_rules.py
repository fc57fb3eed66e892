"""Each rule must notice its fault, planted in a chapter that otherwise passes."""

import json

import pytest

from tests.book.rules import faults
from tests.book.sources import Page
from tests.support.small_book import KERNEL, code, text

OPENING = """
(ch-model)=
# A model

LECTURE The risk is {eval}`risk`, and we minimise $R$.

(sec-result)=
## A result

:::{prf:theorem} Main
:label: thm-model
It holds.
:::

:::{prf:lemma} A tool (quoted)
:label: lem-model
So does this.
:::

:::{prf:proof}
By the lemma.
:::

:::{admonition} Where we depart from the paper
:class: departure
See {ref}`sec-fix-model`.
:::
""".replace("LECTURE", "word " * 1800)

EXERCISE = """
:::{exercise} A task (GRADE)
:label: exr-N
:::

:::{solution-start} exr-N
:label: sol-N
:class: dropdown
:::
"""

CLOSING = """
The widget is {numref}`fig-widget`.

(sec-model-summary)=
## What we have shown

**Proved.** It.

(sec-model-exercises)=
## Exercises
EXERCISES
(sec-model-sources)=
## Sources

{cite:t}`key`
""".replace(
    "EXERCISES",
    "".join(
        EXERCISE.replace("GRADE", grade).replace("N", str(n))
        for n, grade in enumerate(["warm-up", "core", "core", "core"])
    ),
)

MODEL = json.dumps(
    {
        "metadata": {"kernelspec": KERNEL},
        "cells": [
            text(OPENING),
            code("use_book_style()\nassert risk < 1"),
            code(
                "plt.show()",
                tags=["hide-input"],
                mystnb={
                    "image": {"alt": "A curve."},
                    "figure": {"name": "fig-model", "caption": "The risk."},
                },
            ),
            text(":::{admonition} Think\n:class: question\nWhy?\n:::"),
            code(
                "explore(draw)",
                mystnb={"figure": {"name": "fig-widget", "caption": "It moves."}},
            ),
            text(CLOSING),
        ],
    }
)


def test_the_model_passes():
    assert faults(Page("model", **json.loads(MODEL))) == []


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"outputs": []', '"outputs": [{}]', "outputs are stored"),
        ('"execution_count": null', '"execution_count": 1', "outputs are stored"),
        ('"python3"', '"mine"', "kernel"),
        ('"kernelspec"', '"widgets": {}, "kernelspec"', "state of widgets"),
        ("(ch-model)=", "(ch-other)=", "must open with"),
        ("(sec-result)=", "", "no sec- label"),
        ("sec-result", "sec-Result_1", "lower-case"),
        (":label: thm-model", ":label: lem-main", "no thm- label"),
        (" (quoted)", "", "thm-model is neither proved nor quoted"),
        ("{prf:proof}", "{note}", "thm-model is neither proved nor quoted"),
        (" (warm-up)", "", "exr-0 has no grade"),
        ("warm-up", "core", "one grade"),
        (":class: dropdown", "", "no folded solution"),
        ("{solution-start} exr-2", "{solution-start} exr-1", "exr-2 has no folded"),
        ("{exercise} A task (warm-up)", "{note}", "only 3 exercises"),
        ("sec-fix-model", "sec-result", "no link to the corrections"),
        ("assert risk", r"x = 1\n" * 24 + "assert risk", "26 visible lines"),
        ("hide-input", "raises-exception", "the tag raises-exception"),
        ("assert risk", r"!pip list\nassert risk", "shell command"),
        ("assert risk", r"import numpy as np\nassert risk", "the import np"),
        ("plt.show()", r"draw = print\nplt.show()", "draw comes from a folded cell"),
        ('"The risk."', '""', "no caption"),
        ('"A curve."', '""', "no alt text"),
        ("The widget is {numref}`fig-widget`.", "(sec-next)=", "reads fig-widget"),
        ("$R$", r"$\\def\\R{R}$", "macro"),
        ("$R$", "$R = {eval}`risk`$", "does not work"),
        ("{numref}`fig-widget`", "{numref}`Figure %s <fig-widget>`", "show a %s"),
        ("minimise", "minimize", "American"),
        ("word word ", "word ", "words come before"),
        ("## Sources", "## Notes", "last three sections"),
        ("**Proved.**", "", "sort its claims"),
        ("{cite:t}`key`", "", "cite nothing"),
        ("use_book_style()", "", "use_book_style"),
        ("assert risk", "risk", "asserts"),
        ("{eval}`risk`", "0.3", "inserted by the build"),
        ("plt.show()", "", "no figure"),
        (":class: question", "", "no widget after a question"),
        ("explore(draw)", "", "no widget after a question"),
    ],
    ids=lambda value: value[:24],
)
def test_a_planted_fault_is_found(old, new, fault):
    found = faults(Page("model", **json.loads(MODEL.replace(old, new))))
    assert any(fault in message for message in found), found
