"""One call, `explore`, for a picture with controls.

Under a kernel the controls are ipywidgets and each move redraws the picture. The
site has no kernel, so its build sets ``BOOK_STATIC=1``: every frame is then drawn
in advance, and ``helpers/site/static/explore.js`` swaps them.
"""

import base64
import io
import itertools
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from numbers import Integral, Real
from types import FunctionType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from helpers._audience import is_book_build
from helpers._vector import as_pdf
from helpers.prose import count, number

MAX_FRAMES = 72
"""The most frames of one widget: at up to 20 kB each, they fill a page's 1.5 MB."""

# Frames are drawn at one and a half times the size at which they are shown.
_DRAWN_DPI = 150
_SHOWN_DPI = 100

Position = tuple[int, ...]


class Control:
    """A labelled list of values, the name shown for each, and the index to open at."""

    def __init__(
        self, label: str, values: Sequence[Any], names: Sequence[str], start_index: int
    ) -> None:
        if len(values) < 2:
            raise ValueError(f"{label!r} needs at least two values")
        self.label = label
        self.values = values
        self.names = names
        self.start_index = start_index


class Slider(Control):
    """A slider over the numbers ``values``. It opens at ``start``, or in the middle.

    >>> slider = Slider("bandwidth σ", [0.05, 0.1, 0.2], start=0.2)
    >>> slider.names, slider.start_index
    (['0.05', '0.1', '0.2'], 2)
    """

    def __init__(
        self, label: str, values: Iterable[float], start: float | None = None
    ) -> None:
        grid = list(values)
        if not all(isinstance(value, Real) for value in grid):
            raise ValueError("values must be numbers: use Choice for anything else")
        names = _name_numbers(grid)
        index = len(grid) // 2 if start is None else _find_number(start, grid, names)
        super().__init__(label, grid, names, index)


class Choice(Control):
    """Buttons for ``options``, a mapping from names to values of any kind.

    It opens at the value ``start``, or at the first.

    >>> Choice("noise", {"low": 1, "high": 3}, start=3).start_index
    1
    """

    def __init__(
        self, label: str, options: Mapping[str, Any], start: Any = None
    ) -> None:
        if not isinstance(options, Mapping):
            raise ValueError("options must be a mapping from names to values")
        values = list(options.values())
        matches = [i for i, value in enumerate(values) if _same(value, start)]
        if start is not None and not matches:
            raise ValueError(f"start must be one of the values of {label!r}")
        names = [str(name) for name in options]
        super().__init__(label, values, names, matches[0] if matches else 0)


def explore(draw: Callable[..., Figure], *, alt: str, **controls: Control) -> None:
    """Show the figure that ``draw`` returns, with a control for each of its arguments.

    ``alt`` describes the picture to a reader who cannot see it. The controls may
    have `MAX_FRAMES` combinations between them. An exception in ``draw`` fails the
    cell: at the opening position under a kernel, and at any position on the site.
    ``draw`` keeps seeing the notebook's variables as they are at this call.
    """
    if not alt.strip():
        raise ValueError("alt must describe the picture")
    if not controls:
        raise ValueError("controls is empty: pass at least one Slider or Choice")
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise ValueError(f"{name} must be a Slider or a Choice")
    n_frames = math.prod(len(control.values) for control in controls.values())
    if n_frames > MAX_FRAMES:
        raise ValueError(
            f"controls have {n_frames} combinations, and the limit is {MAX_FRAMES} "
            "frames: use fewer values"
        )
    draw = _with_present_globals(draw)

    def frame(position: Position, pdfs: list[bytes] | None = None) -> Image.Image:
        chosen = zip(controls.items(), position, strict=True)
        return _render(draw, {name: c.values[i] for (name, c), i in chosen}, pdfs)

    show = _show_static if is_book_build() else _show_live
    show(frame, list(controls.values()), alt)


def _with_present_globals(draw: Callable[..., Figure]) -> Callable[..., Figure]:
    """Copy ``draw``, and the notebook's other functions, onto a copy of its variables.

    A reader runs the whole notebook and only then moves a slider. By that time a
    later cell may have given ``x`` a new meaning.
    """
    if not isinstance(draw, FunctionType):
        return draw
    notebook = draw.__globals__
    snapshot = dict(notebook)

    def moved(function: FunctionType) -> FunctionType:
        copy = FunctionType(
            function.__code__,
            snapshot,
            argdefs=function.__defaults__,
            closure=function.__closure__,
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy

    for name, value in snapshot.items():
        if isinstance(value, FunctionType) and value.__globals__ is notebook:
            snapshot[name] = moved(value)
    return moved(draw)


def _show_static(
    frame: Callable[..., Image.Image], controls: list[Control], alt: str
) -> None:
    start = tuple(control.start_index for control in controls)
    pdfs: list[bytes] = []
    still = frame(start, pdfs)
    # The script counts on this order: the last control varies fastest.
    positions = itertools.product(*(range(len(c.values)) for c in controls))
    frames = {p: _data_uri(still if p == start else frame(p)) for p in positions}
    width, height = _shown_size(still)
    values = "; ".join(f"{c.label}: {c.names[c.start_index]}" for c in controls)
    # A form keeps each widget's radio groups to itself.
    page = (
        '<form class="explore tex2jax_ignore mathjax_ignore" autocomplete="off"'
        + f' data-opening="{escape(values)}">'
        + "".join(_control_html(c, f"control-{i}") for i, c in enumerate(controls))
        + f'<img alt="{escape(alt)}" width="{width}" height="{height}"'
        + f' src="{frames[start]}">'
        + f'<script type="application/json">{json.dumps([*frames.values()])}</script>'
        + "</form>"
    )
    png, pdf = (base64.b64encode(data).decode() for data in (_png(still), *pdfs))
    display(
        {
            "text/html": page,
            "image/png": png,
            "application/pdf": pdf,
            "text/plain": alt,
        },
        metadata={"image/png": {"width": width, "height": height}},
        raw=True,
    )


def _control_html(control: Control, name: str) -> str:
    label, start = escape(control.label), control.start_index
    if isinstance(control, Slider):
        return (
            f'<label class="explore-control"><span>{label}</span>'
            f'<input type="range" name="{name}" aria-label="{label}" min="0"'
            f' max="{len(control.names) - 1}" value="{start}"'
            f' data-names="{escape(json.dumps(control.names))}">'
            f"<output>{escape(control.names[start])}</output></label>"
        )
    buttons = "".join(
        f'<label><input type="radio" name="{name}" value="{i}"'
        f"{' checked' if i == start else ''}>{escape(option)}</label>"
        for i, option in enumerate(control.names)
    )
    return (
        f'<div class="explore-control" role="radiogroup" aria-label="{label}">'
        f"<span>{label}</span><div>{buttons}</div></div>"
    )


def _show_live(
    frame: Callable[[Position], Image.Image], controls: list[Control], alt: str
) -> None:
    import ipywidgets  # slow to import, and the site never needs it

    # Drawn outside any callback, where an exception still fails the cell.
    first = frame(tuple(control.start_index for control in controls))
    picture = ipywidgets.Image(
        value=_png(first),
        layout={"width": f"{_shown_size(first)[0]}px", "max_width": "100%"},
    )
    # An Image has no alt text, and with a tooltip JupyterLab fails to show it.
    description = ipywidgets.HTML(f'<div role="img" aria-label="{escape(alt)}"></div>')
    message = ipywidgets.Label()
    inputs = []
    for control in controls:
        settings = {
            "options": [(name, i) for i, name in enumerate(control.names)],
            "value": control.start_index,
            "description": control.label,
            "style": {"description_width": "initial"},
            "layout": {"width": "32em", "max_width": "100%"},
        }
        if isinstance(control, Slider):
            inputs.append(
                ipywidgets.SelectionSlider(continuous_update=False, **settings)
            )
        else:
            inputs.append(ipywidgets.Dropdown(**settings))

    def redraw(_change: object) -> None:
        try:
            picture.value = _png(frame(tuple(widget.value for widget in inputs)))
        except Exception as error:
            # Jupyter only logs a callback's exception: the picture would seem stuck.
            message.value = f"Could not draw this position: {error!r}"
            raise
        message.value = ""

    for widget in inputs:
        widget.observe(redraw, "value")
    display(ipywidgets.VBox([*inputs, picture, description, message]))


def _render(
    draw: Callable[..., Figure], arguments: dict[str, Any], pdfs: list[bytes] | None
) -> Image.Image:
    """Draw one frame. If ``pdfs`` is a list, add the frame to it as a vector file."""
    open_before = set(plt.get_fignums())
    try:
        figure = draw(**arguments)
        if not isinstance(figure, Figure):
            raise ValueError("draw must return its Matplotlib figure")
        figure.set_dpi(_DRAWN_DPI)
        figure.set_facecolor("white")
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        if pdfs is not None:
            pdfs.append(as_pdf(figure))
        return image
    except Exception as error:
        error.add_note(f"while drawing the frame for {arguments}")
        raise
    finally:
        # Jupyter would show any figure left open below the widget.
        for figure_number in set(plt.get_fignums()) - open_before:
            plt.close(figure_number)


def _shown_size(image: Image.Image) -> tuple[int, int]:
    scale = _SHOWN_DPI / _DRAWN_DPI
    return round(image.width * scale), round(image.height * scale)


def _png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def _data_uri(image: Image.Image) -> str:
    # A small palette under lossless coding keeps lines and text sharp.
    small = image.quantize(128, Image.Quantize.FASTOCTREE)
    palette = np.reshape(small.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) >= 250] = 255  # averaging greys the background
    small.putpalette(palette.astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    small.save(buffer, "WEBP", lossless=True, method=1, quality=50)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return first is second or bool(first == second)


def _find_number(start: float, grid: list[float], names: list[str]) -> int:
    for index, value in enumerate(_without_dust(grid)):
        if math.isclose(value, start, rel_tol=1e-6):
            return index
    raise ValueError(f"start must be one of the slider's values: {'; '.join(names)}")


def _without_dust(grid: list[float]) -> list[float]:
    """Restore the zero that ``linspace`` and ``arange`` miss by a rounding error."""
    dust = -1e-12 * min(grid, default=0)
    return [0 if abs(value) < dust else value for value in grid]


def _name_numbers(grid: list[float]) -> list[str]:
    """Name the numbers with the fewest digits, from three, that tell them apart."""
    for digits in range(3, 16):
        names = [_name_number(value, digits) for value in _without_dust(grid)]
        if len(set(names)) == len(names):
            return names
    raise ValueError("values must be distinct")


def _name_number(value: float, digits: int) -> str:
    if isinstance(value, Integral):
        return str(count(value))
    mantissa, *power = number(value, digits).split()
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return power[-1] if power and mantissa == "1" else " ".join([mantissa, *power])
