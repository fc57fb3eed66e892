"""What axe-core finds seriously wrong with a page, in the light and the dark theme."""

from axe_playwright_python.sync_playwright import Axe

from tests.support.browser import DESKTOP

# Loading the style sheets again serves no rule that we use, and fails on disk.
_ALL_RULES = {"resultTypes": ["violations"], "preload": False}
# The two themes differ in their colours alone.
_COLOUR_RULES = _ALL_RULES | {"runOnly": ["color-contrast", "link-in-text-block"]}

# Formulas and code would take up most of axe's time. The inside of a formula is
# MathJax's, and of code we keep one token of each colour on each ground.
_LIGHTEN = """() => {
  const all = (selector) => document.querySelectorAll(selector);
  all("mjx-container").forEach((e) => e.replaceWith("x"));
  all(".explore script").forEach((e) => e.remove());
  const seen = new Set();
  for (const token of all("pre > span")) {
    const box = token.closest("div.admonition, .cell_output, details");
    const look = `${token.className} in ${box?.className}`;
    if (seen.has(look)) token.remove();
    seen.add(look);
  }
  all("span.math").forEach((e) => e.replaceWith(e.textContent));
  document.body.normalize();
}"""
# axe parses the same few colours thousands of times, in a third of its time.
_REMEMBER_COLOURS = """() => {
  const { prototype } = axe.commons.color.Color;
  const parse = prototype.parseString, known = new Map();
  prototype.parseString = function (text) {
    if (!known.has(text)) {
      const { r, g, b, alpha } = parse.call(this, text);
      known.set(text, { r, g, b, alpha });
    }
    return Object.assign(this, known.get(text));
  };
}"""
_RUN = """async ([theme, options]) => {
  document.documentElement.dataset.theme = theme;
  document.getAnimations().forEach((animation) => animation.finish());
  return (await axe.run(options)).violations;
}"""


def barriers(page):
    """Describe each serious or critical violation on a wide screen.

    The page loses its formulas.
    """
    page.evaluate(_LIGHTEN)
    page.set_viewport_size(DESKTOP)  # after the formulas are gone, when it is quick
    page.evaluate(Axe().axe_script)
    page.evaluate(_REMEMBER_COLOURS)
    return [
        f"{rule['id']} in the {theme} theme, {len(rule['nodes'])} times: "
        f"{rule['nodes'][0]['html'][:160]} {rule['nodes'][0]['failureSummary']}"
        for theme, options in (("light", _ALL_RULES), ("dark", _COLOUR_RULES))
        for rule in page.evaluate(_RUN, [theme, options])
        if rule["impact"] in ("serious", "critical")
    ]
