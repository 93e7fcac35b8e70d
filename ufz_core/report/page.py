"""The report: one HTML page that opens offline."""

import shapely
from geopandas import GeoDataFrame
from jinja2 import Environment, PackageLoader
from pandas import DataFrame

from ufz_core.geometry import to_metric
from ufz_core.report.colours import colours_of


def render(title: str, zones: GeoDataFrame, scores: DataFrame, *, synthetic: bool) -> str:
    from bokeh.embed import components
    from bokeh.plotting import figure
    from bokeh.resources import Resources

    shapes = to_metric(zones).explode()
    rings = [shapely.get_coordinates(shape.exterior).round() for shape in shapes.geometry]
    colours = colours_of(zones.function)
    plot = figure(match_aspect=True, sizing_mode="stretch_width", height=700)
    plot.axis.visible = plot.grid.visible = False
    xs, ys = ([ring[:, axis] for ring in rings] for axis in (0, 1))
    plot.patches(xs, ys, fill_color=shapes.function.map(colours).tolist(), line_color=None)
    script, map_div = components(plot)
    template = Environment(loader=PackageLoader("ufz_core.report", "."), autoescape=True)
    return template.get_template("page.html").render(
        title=title,
        synthetic=synthetic,
        colours=colours,
        scores=scores,
        bokeh=Resources("inline", components=["bokeh"]).render_js() + script,
        map=map_div,
    )
