"""The default functions, and the kinds of mapped land use that speak for each."""

FUNCTIONS = ["residential", "commercial", "industrial", "public", "green", "transport"]
UNKNOWN = "unknown"

# For each use: its function, and the values that OpenStreetMap and Overture give it.
_USES = {
    "residential": ("residential", "static_caravan"),
    "commercial": ("commercial", ""),
    "retail": ("commercial", "marketplace mall"),
    "industrial": (
        "industrial",
        "depot works plant substation wastewater_plant water_works landfill quarry logistics "
        "resource_extraction",
    ),
    "school": ("public", "kindergarten education schoolyard"),
    "campus": ("public", "college university research_institute"),
    "hospital": ("public", "medical"),
    "civic": (
        "public",
        "public institutional civic_admin governmental religious place_of_worship prison townhall "
        "police fire_station courthouse",
    ),
    "military": ("public", "barracks base naval_base"),
    "park": ("green", "green village_green recreation_ground common golf_course golf zoo"),
    "sport": ("green", "pitch playground stadium"),
    "cemetery": ("green", "grave_yard"),
    "allotments": ("green", ""),
    "forest": ("green", "wood nature_reserve"),
    "farm": ("green", "farmland meadow orchard vineyard agriculture plant_nursery"),
    "railway": ("transport", "transport bus_station"),
    "airport": ("transport", "aerodrome airfield"),
    "port": ("transport", "harbour"),
}
USES = list(_USES)
FUNCTION_OF_USE = {use: function for use, (function, _) in _USES.items()}
VALUES_OF_USE = {use: [use, *values.split()] for use, (_, values) in _USES.items()}
# A pitch may belong to a school or an estate, so it tells nothing of the function by itself.
AMENITY = "sport"
