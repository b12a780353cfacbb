import base64
import gzip
import json
import re

import numpy as np
import pytest

from course_lib import explorers, laws
from course_lib.explorers import Axis, Explorer, Panel, Slider
from course_lib.explorers._engine import marks

UNIT = Axis("u", 0, 1)


def toy(layer=lambda a: marks.line([0, 1], [0, a / 10], "fit"), title="Toy"):
    sliders = [Slider("a", "first", range(5), 2), Slider("b", "second", ["x", "y", "z"])]
    return Explorer(title, sliders, [Panel("P", UNIT, UNIT, [layer])], [lambda b, a: (b, str(a))])


def stored(explorer):
    data = re.search(r'data-frames="([^"]+)"', explorer.to_html())[1]
    return json.loads(gzip.decompress(base64.b64decode(data)))


def test_a_layer_is_stored_only_for_the_sliders_that_it_uses():
    line, text = stored(toy())["frames"]
    assert (len(line), len(text)) == (5, 15)
    assert [line[3], text[3 * 3 + 1]] == toy().frame([3, 1])
    assert json.loads(text[3 * 3 + 1]) == ["y", "3"]


def test_the_widget_recomputes_and_shows_errors():
    widget = toy(lambda a: marks.level(1 / (4 - a), "fit")).widget()
    widget.position = [0, 2]
    assert json.loads(widget.frame["layers"][0])[0]["y"] == [[0.25]]
    widget.position = [4, 2]
    assert "ZeroDivisionError" in widget.frame["error"]


def test_mistakes_raise_in_the_cell_that_makes_them():
    with pytest.raises(ValueError, match="the sliders are"):
        toy(lambda c: [])
    with pytest.raises(ValueError, match="missing"):
        toy(lambda: marks.level(np.nan, "fit"))


def test_a_title_stays_text():
    assert "<script>" not in toy(title="<script>").to_html()


@pytest.mark.parametrize(
    "make",
    [explorers.first_look, explorers.bases, explorers.paper_rule, explorers.two_branch_study],
)
def test_an_instructor_can_hand_over_another_law_and_range(make):
    law = laws.LocationScale(lambda x: 500 + 100 * x**3, lambda x: 20)
    explorer = make(law, degrees=np.arange(1, 4))
    assert stored(explorer)["layout"]["sliders"][0]["ticks"] == ["1", "2", "3"]
    assert explorer.panels[0].y.high > 500 or explorer.panels[1].y.high > law.floor


def test_the_study_explorer_never_passes_off_a_wrong_verdict():
    explorer = explorers.two_branch_study()
    for position in np.ndindex(*(len(slider.values) for slider in explorer.sliders)):
        (ours, _), (theirs, _), (_, truth) = map(json.loads, explorer.frame(position)[-3:])
        share, epsilon = float(truth.split("%")[0]) / 100, explorer.sliders[2].values[position[2]]
        if share > 7 * epsilon + 0.001:
            assert "III" not in ours
            assert "III" not in theirs or "WRONG" in theirs
        if share < epsilon - 0.001:
            assert "Regime I " not in ours
