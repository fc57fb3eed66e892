"""A widget for a reader with a kernel: each move draws its frame."""

from functools import cache
from html import escape
from typing import Any

from helpers.widgets.controls import Slider
from helpers.widgets.frames import Frames, Position, as_png, shown_size, with_palette


def live_widget(frames: Frames, alt: str) -> Any:
    """Give a box of ipywidgets: the controls, the picture, its alt text, a message."""
    import ipywidgets  # slow to import, and the site never needs it

    # Drawn outside any callback, where an exception still fails the cell.
    first = frames.image(frames.start)
    picture = ipywidgets.Image(
        value=as_png(first),
        layout={"width": f"{shown_size(first)[0]}px", "max_width": "100%"},
    )
    # An Image has no alt text, and with a tooltip JupyterLab fails to show it.
    description = ipywidgets.HTML(f'<div role="img" aria-label="{escape(alt)}"></div>')
    message = ipywidgets.Label()
    inputs = []
    for control in frames.controls:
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

    @cache
    def png_at(position: Position) -> bytes:
        return as_png(with_palette(frames.image(position)))

    def redraw(_change: object) -> None:
        try:
            picture.value = png_at(tuple(widget.value for widget in inputs))
        except Exception as error:
            # Jupyter only logs a callback's exception: the picture would seem stuck.
            message.value = f"Could not draw this position: {error!r}"
            raise
        message.value = ""

    for widget in inputs:
        widget.observe(redraw, "value")
    return ipywidgets.VBox([*inputs, picture, description, message])
