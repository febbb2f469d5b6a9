import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import hui_framework as hui
from hui_framework.experiments import figures

SHOP = {"name": "a shop with a long name", "generate": {"transactions": 300, "items": 20}}


def drawn(comparison):
    """By stem. No text may lie outside its figure."""
    with matplotlib.rc_context(figures._STYLE):
        found = {stem: figure for stem, _, figure in figures.figures_of(comparison)}
        for figure in found.values():
            FigureCanvasAgg(figure).draw()
            box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
            assert min(box.x0, box.y0) > -0.01 and box.x1 < width + 0.01 and box.y1 < height + 0.01
    return found


def texts(figure):
    return {" ".join(one.get_text().split()) for one in figure.findobj(Text)}


def test_an_ablation_of_one_query_is_bars_with_the_guesses_and_helpers():
    experiment = {"data": [SHOP], "algorithms": ["efim"], "top": 5, "min_support": 2}
    comparison = hui.compare(experiment, ablate=True, repeats=1, width="column", metrics=["joins"])
    found = drawn(comparison)
    assert comparison.agrees and {figure.get_figwidth() for figure in found.values()} == {3.4}
    parts = ("local-utility", "subtree-utility", "riu", "rich-baskets", "min-support")
    assert {f"without {part}" for part in parts} <= texts(found[f"{SHOP['name']}-ablation"])
    (axes,) = found[SHOP["name"]].axes
    assert [bar.get_width() for bar in axes.patches] == [comparison.records()[0]["joins"]]
    assert 0 <= comparison.records()[0]["search_memory_bytes"] < 30e6


def test_scaling_is_linear_and_every_panel_names_its_data():
    experiment = {"data": [SHOP], "algorithms": ["up-growth"], "min_utility": "20%"}
    metrics = ["counter:phase 1 candidates", "phase:phase 2", "recall"]
    comparison = hui.compare(experiment, fractions=[0.5, 1], repeats=1, metrics=metrics)
    scaling = drawn(comparison)[f"{SHOP['name']}-scaling"]
    assert {(axes.get_xscale(), axes.get_xlim()[0]) for axes in scaling.axes} == {("linear", 0)}
    assert all("a shop" in axes.get_title() for axes in scaling.axes)
    counted = [record["counter_phase 1 candidates"] for record in comparison.records()]
    assert list(scaling.axes[0].lines[0].get_ydata()) == counted


def test_limits_on_a_measure_make_a_curve_and_other_queries_do_not_join_it():
    other = {**SHOP, "at_least": {"bond": 0.5}}
    experiment = {"data": [SHOP, other], "algorithms": ["fold"], "metrics": ["itemsets"]}
    comparison = hui.compare(experiment | {"at_least": ["bond=0.2", "bond=10%"]}, repeats=1)
    curve, bar = (figure.axes[0] for _, _, figure in list(figures.figures_of(comparison))[:2])
    records = comparison.records()
    assert [record["limit"] for record in records] == [0.2, 0.1, None]
    assert (curve.get_xlabel(), len(bar.patches)) == ("minimum bond", 1)
    assert curve.lines[0].get_xydata().tolist() == [
        [record["limit"], record["itemsets"]] for record in records[1::-1]
    ]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("metrics", "join", "joins"), ("panels", "x", "metrics or data"), ("width", 1, "inches")],
)
def test_a_bad_layout_is_refused_before_any_run(key, value, message):
    with pytest.raises(hui.InputError, match=message):
        hui.compare({"data": [SHOP], "algorithms": ["efim"], "top": 5, key: value})
