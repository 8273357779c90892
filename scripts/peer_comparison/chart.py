"""Draws each engine's speed relative to wasmi as SVG."""

import math
from html import escape
from statistics import geometric_mean

from .results import OURS, PEERS, Engine, Results

WIDTH = 820
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP = 250, 780, 70
ROW_HEIGHT = 34
OUR_COLOUR, PEER_COLOUR, INK, GRID = "#6aa9e9", "#c4c9cf", "#1f2328", "#e3e6e9"


def element(tag: str, content: str = "", **attributes: str | float) -> str:
    written = "".join(
        f' {name.replace("_", "-")}="{value if isinstance(value, str) else round(value, 1)}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{content}</{tag}>"


def text(words: str, x: float, y: float, **attributes: str | float) -> str:
    return element("text", escape(words), x=x, y=y, **attributes)


class Axis:
    """Logarithmic, so that twice as fast and half as fast look equally far from wasmi."""

    def __init__(self, values: list[float]) -> None:
        self.low = math.floor(math.log2(min(values)))
        self.high = math.ceil(math.log2(max(values)))

    def x(self, value: float) -> float:
        fraction = (math.log2(value) - self.low) / (self.high - self.low)
        return PLOT_LEFT + fraction * (PLOT_RIGHT - PLOT_LEFT)

    def draw(self, bottom: float) -> list[str]:
        shapes = []
        for tick in (2.0**power for power in range(self.low, self.high + 1)):
            x, colour = self.x(tick), INK if tick == 1 else GRID
            shapes += [
                element("line", x1=x, x2=x, y1=PLOT_TOP, y2=bottom, stroke=colour),
                text(f"{tick:g}×", x, bottom + 18, text_anchor="middle"),
            ]
        return shapes


def row(results: Results, engine: Engine, axis: Axis, y: float) -> list[str]:
    speeds = results.speeds(engine)
    mean = geometric_mean(speeds)
    left, right = sorted([axis.x(1), axis.x(mean)])
    label = f"vmfast {engine}" if engine in OURS else engine
    if engine == Engine.WASMTIME:
        label += " (compiled)"
    colour = OUR_COLOUR if engine in OURS else PEER_COLOUR
    shapes = [
        text(label, 16, y + 5),
        text(f"{mean:.2f}×", PLOT_LEFT - 14, y + 5, text_anchor="end", font_weight=700),
        element("rect", x=left, y=y - 10, width=right - left, height=20, fill=colour),
    ]
    for name, speed in zip(results.cpu_seconds, speeds):
        title = element("title", escape(f"{name}: {speed:.2f}×"))
        shapes.append(
            element("circle", title, cx=axis.x(speed), cy=y, r=3, opacity=0.5)
        )
    return shapes


def render(results: Results) -> str:
    engines = [*OURS, Engine.WASMI, *PEERS]
    engines.sort(key=lambda engine: -geometric_mean(results.speeds(engine)))
    axis = Axis([speed for engine in engines for speed in results.speeds(engine)])
    bottom = PLOT_TOP + ROW_HEIGHT * len(engines)
    height = bottom + 56
    title = f"Speed relative to wasmi {results.versions['wasmi']} (higher is faster)"
    legend = (
        f"CPU time on {len(results.cpu_seconds)} programs. A bar is the geometric mean, "
        "and a dot is one program. The scale is logarithmic."
    )
    shapes = [
        element("rect", width=WIDTH, height=height, fill="white"),
        text(title, 16, 28, font_size=17, font_weight=700),
        text(legend, 16, 50, font_size=12),
        text(results.machine, 16, height - 12, font_size=11),
        *axis.draw(bottom),
    ]
    for index, engine in enumerate(engines):
        shapes += row(results, engine, axis, PLOT_TOP + ROW_HEIGHT * (index + 0.5))
    svg = element(
        "svg",
        "\n".join(["", *shapes, ""]),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {height}",
        width=WIDTH,
        height=height,
        font_family="sans-serif",
        font_size=13,
        fill=INK,
    )
    return svg + "\n"
