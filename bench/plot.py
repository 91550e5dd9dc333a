#!/usr/bin/env python3
"""Draws each set's speed-up and instructions as SVG: bench/compare.py --json DIR | bench/plot.py"""

import html
import json
import math
import sys
from collections.abc import Callable, Iterator

ROW, TOP, NAMES, PANEL, GAP = 18, 46, 120, 280, 60


def panel(
    left: int, title: str, values: list[float], share: Callable[[float], float], ticks: list[float]
) -> Iterator[str]:
    """Bars, whose length `share` gives as a part of the panel's width."""
    yield f'<text x="{left}" y="16" font-weight="bold">{title}</text>'
    for tick in ticks:
        x = left + share(tick) * PANEL
        yield f'<path d="M{x:.0f} {TOP - 6}v{len(values) * ROW + 6}" stroke="#ccc"/>'
        yield f'<text x="{x:.0f}" y="{TOP - 10}" text-anchor="middle">{tick:g}</text>'
    for row, value in enumerate(values):
        y, width = TOP + row * ROW, max(share(value), 0) * PANEL
        label = f"{value:.0f}" if value >= 10 else f"{value:.2f}"
        yield f'<rect x="{left}" y="{y}" width="{width:.0f}" height="{ROW - 5}" fill="#2a6fb0"/>'
        yield f'<text x="{left + width + 4:.0f}" y="{y + 11}">{label}</text>'


def main() -> None:
    sets = json.load(sys.stdin)["sets"]
    names = sorted(sets, key=lambda name: -sets[name]["speedup"])
    width, height = NAMES + 2 * (PANEL + GAP), TOP + len(names) * ROW + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for row, name in enumerate(names):
        place = f'x="{NAMES - 8}" y="{TOP + row * ROW + 11}" text-anchor="end"'
        parts.append(f"<text {place}>{html.escape(name)}</text>")
    parts += panel(
        NAMES,
        "Times as fast as spirv-opt (log scale)",
        [sets[name]["speedup"] for name in names],
        lambda value: math.log10(max(value, 1)) / 3,
        [1, 10, 100, 1000],
    )
    parts += panel(
        NAMES + PANEL + GAP,
        "Instructions, hone / spirv-opt",
        [sets[name]["instructions"] for name in names],
        lambda value: value,
        [0, 0.5, 1],
    )
    print("\n".join([*parts, "</svg>"]))


if __name__ == "__main__":
    main()
