"""Boxes joined by arrows, and trees. Graphviz chooses the places, and we draw."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ..pictures.style import visible
from .layout import box
from .shapes import Part, Point, Shape, line, text, together


def graph(
    nodes: Mapping[Any, Part],
    edges: Sequence[Sequence[Any]],
    direction: str = "right",
    gap: float = 26,
    level: Sequence[Sequence[Hashable]] = (),
    straight: Sequence[Hashable] = (),
    backward: Sequence[tuple[Hashable, Hashable]] = (),
) -> Shape:
    """An edge is (from, to), and then perhaps its words, and its tone. A string gets a box.

    The flow is "right", "down", "left" or "up". Each group in `level` stands at one stage of it,
    and the nodes in `straight` are kept in one line along it. Each (from, to) in `backward` is an
    edge that runs against it.
    """
    import pygraphviz  # comes with the book extra

    ids = {name: f"n{i}" for i, name in enumerate(nodes)}
    shapes = {ids[n]: box(part) if isinstance(part, str) else part for n, part in nodes.items()}
    has_words = any(len(edge) > 2 and edge[2] for edge in edges)
    layout = pygraphviz.AGraph(
        directed=True,
        strict=False,
        rankdir={"right": "LR", "down": "TB", "left": "RL", "up": "BT"}[direction],
        ranksep=gap / 72 / (2 if has_words else 1),
        nodesep=12 / 72,
    )

    def add(node: str, margin: float, group: str = "") -> None:
        width, height = ((size + margin) / 72 for size in (shapes[node].width, shapes[node].height))
        size = {"width": width, "height": height, "fixedsize": True}
        layout.add_node(node, shape="box", label="", group=group, **size)

    for name, node in ids.items():
        add(node, 4, "straight" if name in straight else "")
    pieces = []  # an edge's words are a node of their own, so no line can run through them
    for i, (start, end, *more) in enumerate(edges):
        words, tone = more[0] if more else "", more[1] if len(more) > 1 else "plain"
        stops = [ids[start], ids[end]]
        is_level = any(start in group and end in group for group in level)
        if words:
            stops.insert(1, f"e{i}")
            shapes[f"e{i}"] = text(words, tone, size=8.5)
            add(f"e{i}", 3, "straight" if start in straight and end in straight else "")
        if is_level:
            layout.add_subgraph(stops, rank="same")
        for tail, head in pairwise(stops):
            stages = 2 if has_words and not words and not is_level else 1
            way = -1 if (start, end) in backward else 1  # placed as if it ran with the flow
            ends = [tail, head][::way]
            layout.add_edge(*ends, key=str(i), arrowhead="none", minlen=stages)
            pieces.append((layout.get_edge(*ends, str(i)), way, tone, head == stops[-1]))
    for group in level:
        layout.add_subgraph([ids[name] for name in group], rank="same")
    layout.layout("dot")

    parts = [
        line(_curve(edge.attr["pos"])[::way], tone, head=is_last)
        for edge, way, tone, is_last in pieces
    ]
    parts += [s.at(*_point(layout.get_node(node).attr["pos"])) for node, s in shapes.items()]
    return together(parts).at(0, 0)


def tree(
    root: str,
    branches: Mapping[Any, str],
    tones: Mapping[Any, str] | None = None,
    notes: Mapping[Any, str] | None = None,
    direction: str = "right",
) -> Shape:
    """Continuations of `root`. A key is a path of tokens, and its value goes on its last edge.

    `tones` and `notes` colour some paths' last tokens, and write under them.
    """
    paths = {tuple(path): path for path in branches}
    nodes: dict[Any, Part] = {(): box(visible(root), "grey")}
    edges = []
    for path, key in paths.items():
        words = "\n".join(filter(None, [visible(path[-1]), (notes or {}).get(key)]))
        nodes[path] = box(words, (tones or {}).get(key, "blue"))
        edges.append((path[:-1], path, branches[key]))
    return graph(nodes, edges, direction)


def _point(place: str) -> Point:
    x, y = map(float, place.split(","))
    return x, -y


def _curve(spline: str) -> list[Point]:
    """Points along a chain of cubic Bézier curves, as Graphviz writes one."""
    knots = np.array([_point(place) for place in spline.split()])
    t = np.linspace(0, 1, 12)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return [(x, y) for i in range(0, len(knots) - 1, 3) for x, y in weights @ knots[i : i + 4]]
