import io

import numpy as np
import pytest
from PIL import Image

from decodebook.learn import diagrams as d
from decodebook.learn.diagrams.drawing import collisions
from decodebook.learn.diagrams.shapes import Label, Rectangle
from decodebook.learn.pictures.curves import mean_and_margin
from decodebook.learn.pictures.knobs import knobs


def labels(shape):
    return [mark.text for mark in shape.marks if isinstance(mark, Label)]


def random_parts(rng):
    words = ["".join(rng.choice(list("Wi \n$_"), rng.integers(1, 9))) for _ in range(6)]
    numbers = rng.normal(size=6) * 10.0 ** rng.integers(-2, 4)
    edges = [(*map(int, rng.choice(6, 2, replace=False)), words[i] * (i % 2)) for i in range(6)]
    return [
        d.strip(words * 3, above=range(18), below=words, spans=[(0, 1, "long words"), (1, 2, "x")]),
        d.grid(numbers.reshape(2, 3), "a long name", "T, D", rows=words[:2], columns=words[:3]),
        d.bars(words, numbers, "name", kept=numbers > 0),
        d.ribbon(words, abs(numbers), marks={"dart": abs(numbers[0])}),
        d.plane({"a": numbers[:2], "b": numbers[2:4]}, angle=("a", "b", "angle")),
        d.graph(dict(enumerate(words)), edges),
        d.box(d.column(words[0], d.arrow(words[1], "down"), words[2]), title="title"),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_no_label_is_covered_or_struck_through_whatever_the_values(seed):
    parts = random_parts(np.random.default_rng(seed))
    assert list(collisions(d.table([parts[:4], [d.row(*parts[4:], d.arrow("to"))]]))) == []


def test_labels_that_do_collide_are_reported():
    struck = d.text("one") + d.text("two") + d.line([(-50, 0), (0, 0)])
    assert d.diagram(struck, "alt").flaws == [
        "'one' overlaps 'two'",
        "a line runs through 'one'",
        "a line runs through 'two'",
    ]


def test_values_are_drawn_to_scale_and_as_they_are():
    shape = d.bars("ab", [0.2, 0.6], top=1, height=100, kept=[False, True])
    bars = [mark for mark in shape.marks if isinstance(mark, Rectangle)]
    assert [(round(d.Shape((bar,)).height), bar.dashed) for bar in bars] == [
        (20, True),
        (60, False),
    ]
    assert labels(d.grid([[-np.inf, -0.001, 2.0]], axes="T, D")) == [
        *("−∞", "0.00", "2", "[T, D] = [1, 3]")
    ]


def test_a_picture_has_alt_text_a_white_card_and_text_that_stays_text():
    hostile = r'"><script>$\nonsense{$'
    picture = d.diagram(d.strip([hostile]), alt=hostile)
    data, _ = picture._repr_mimebundle_()
    assert 'alt="&quot;&gt;&lt;script&gt;' in data["text/html"]
    image = np.array(Image.open(io.BytesIO(picture.png)).convert("RGBA"))
    edges = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    assert (edges >= 253).all()  # opaque, and nothing is cut off


def test_a_knob_redraws_with_its_value():
    seen = []
    sliders = knobs(lambda p: seen.append(p) or d.diagram(str(p), "alt"), p=(0.3, [0.1, 0.9]))
    slider, image = sliders.widget.children
    slider.index = 2
    assert seen == [0.3, 0.9]
    assert bytes(image.value) != sliders.still


def test_a_margin_covers_the_truth_about_95_times_in_100():
    mean, margin = mean_and_margin(np.random.default_rng(0).normal(size=(2000, 50)))
    assert 0.93 < (abs(mean) < margin).mean() < 0.97


def test_the_words_of_a_backward_edge_lie_between_its_ends():
    nodes, there, back = {0: "a", 1: "b"}, (0, 1, "x"), (1, 0, "x")
    both_ways = d.graph(nodes, [there, back], backward=[(1, 0)])
    assert both_ways.width == pytest.approx(d.graph(nodes, [there]).width, abs=1)
