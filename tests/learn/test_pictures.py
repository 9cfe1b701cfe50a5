import io
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.text import Text

from decodebook.decoding import generate
from decodebook.learn import plot_stages, plot_tokens, sampling_slider, show_tokens, visible
from decodebook.learn.notebook.saving import WIDGET, keep_the_stills
from tests.toys import constant, emits

HOSTILE = ['"><script>', r"$\nonsense{$", " &amp;\n"]


def texts(figure):
    figure.savefig(io.BytesIO(), dpi=20)  # bad mathtext fails only when drawn
    return [text.get_text() for text in figure.findobj(Text)]


def test_the_stages_show_the_traced_probabilities():
    model = constant(np.log([0.1, 0.6, 0.3]))
    result = generate(model, "a", top_k=2, trace=True, max_new_tokens=1)
    before, after = plot_stages(model, result).axes
    assert [label.get_text() for label in after.get_yticklabels()] == ["b", "c", "a"]
    assert [bar.get_width() for bar in before.patches] == pytest.approx([0.6, 0.3, 0.1])
    assert [bar.get_width() for bar in after.patches[:3]] == pytest.approx([2 / 3, 1 / 3, 0])


def test_the_stages_need_a_trace():
    with pytest.raises(ValueError, match="trace=True"):
        plot_stages(constant([0]), generate(constant([0]), "a"))


def test_text_is_never_read_as_mathtext():
    model = emits(HOSTILE)
    result = generate(model, "~", max_new_tokens=3, trace=True)
    assert HOSTILE[1] in texts(plot_stages(model, result))
    assert HOSTILE[1] in "".join(texts(plot_tokens(model, result)))


def test_text_stays_text_in_html():
    class Page(HTMLParser):
        text, titles = "", ""

        def handle_starttag(self, tag, attrs):
            assert tag in ("div", "pre", "span", "small")
            self.titles += dict(attrs).get("title", "")

        def handle_data(self, data):
            self.text += data

    model, page = emits(HOSTILE), Page()
    page.feed(show_tokens(model, generate(model, "~", max_new_tokens=3)).html)
    assert "".join(HOSTILE).strip("\n") in page.text
    assert f"{HOSTILE[0]}  1.000" in page.titles


def test_moving_a_slider_redraws_the_picture():
    slider = sampling_slider(constant([0.0, 1.0]), "a")
    temperature, *_, image = slider.widget.children
    temperature.value = 0
    assert bytes(image.value) != slider.still


def test_a_slider_is_saved_as_its_picture_and_other_widgets_are_left():
    data, metadata = sampling_slider(constant([0.0, 1.0]), "a")._repr_mimebundle_()
    ours, other = {"data": dict(data), "metadata": metadata}, {"data": dict(data), "metadata": {}}
    keep_the_stills({"type": "notebook", "content": {"cells": [{"outputs": [ours, other]}]}})
    assert ours["data"].keys() == {"image/png", "text/html", "text/plain"}
    assert WIDGET in other["data"]


def test_spaces_and_newlines_are_made_visible():
    assert visible("a b\n\0") == "a␣b↵\\x00"
