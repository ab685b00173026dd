"""Text that a page, a figure or a paper would take for instructions."""

MARKUP = '<img src=x onerror="document.title=1"></script>&amp;'
TYPESETTING = r"_50% $\frac{$ | `x` {{ 7*7 }}"
