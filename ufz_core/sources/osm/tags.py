"""What OpenStreetMap's tags mean here: POI categories, land cover and land use."""

from pandas import DataFrame, Series

from ufz_core.sources import values
from ufz_core.uses import VALUES_OF_USE

Tags = dict[str, dict[str, str]]  # key → value → meaning


def _meanings(**values_by_meaning: str) -> dict[str, str]:
    return {v: meaning for meaning, listed in values_by_meaning.items() for v in listed.split()}


def _uses(listed: str) -> dict[str, str]:
    return {value: _USE_OF_VALUE[value] for value in listed.split()}


_USE_OF_VALUE = {value: use for use, listed in VALUES_OF_USE.items() for value in listed}
USES: Tags = {
    "aeroway": _uses("aerodrome"),
    "amenity": _uses(
        "school kindergarten college university research_institute hospital prison townhall "
        "police fire_station courthouse place_of_worship grave_yard marketplace bus_station"
    ),
    "leisure": _uses(
        "park golf_course nature_reserve recreation_ground common pitch playground stadium"
    ),
    "tourism": _uses("zoo"),
    "industrial": _uses("port"),
    "landuse": _USE_OF_VALUE,
    "man_made": _uses("works wastewater_plant water_works"),
    "power": _uses("plant"),
    "natural": _uses("wood"),
}

COVER: Tags = {
    "natural": _meanings(
        water="water",
        trees="wood",
        grass="grassland grass scrub heath wetland",
        bare="beach sand bare_rock scree shingle mud",
    ),
    "waterway": _meanings(water="riverbank dock"),
    "landuse": _meanings(
        water="reservoir basin",
        trees="forest orchard",
        grass="grass meadow flowerbed village_green greenfield farmland allotments",
        bare="construction brownfield quarry",
    ),
    "leisure": _meanings(grass="garden pitch park golf_course"),
}

# An object's first key in this order decides its category. Each key has a first level of its own
# for the values that HIERARCHY does not place.
POI_KEYS = {
    "amenity": "amenities",
    "shop": "shopping",
    "healthcare": "health",
    "office": "offices",
    "craft": "industry",
    "tourism": "tourism",
    "leisure": "leisure",
    "historic": "tourism",
    "industrial": "industry",
    "man_made": "industry",
    "power": "industry",
    "railway": "transport",
    "aeroway": "transport",
}
# These keys mostly describe infrastructure; only the values here are places.
ONLY = {
    "man_made": {"works", "wastewater_plant", "water_works", "silo", "storage_tank"},
    "power": {"plant", "substation"},
    "railway": {"station", "halt"},
    "aeroway": {"terminal", "aerodrome", "hangar"},
}
FURNITURE = frozenset(
    """bench waste_basket waste_disposal recycling recycling_glass recycling_paper recycling_metal
    recycling_clothes vending_machine vending_any vending_parking vending_cigarette post_box
    letter_box telephone drinking_water water_point fountain clock shelter bbq grit_bin
    hunting_stand bicycle_parking motorcycle_parking parking_space parking_entrance
    bicycle_repair_station charging_station toilets toilet picnic_table firepit outdoor_seating
    bleachers information tourist_info camera_surveillance boundary_stone wayside_cross
    wayside_shrine tower comms_tower water_well bus_stop tram_stop vacant no""".split()
)

HIERARCHY = {
    "food": _meanings(
        restaurant="restaurant food_court",
        fast_food="fast_food ice_cream",
        cafe="cafe",
        bar="bar pub biergarten nightclub",
    ),
    "shopping": _meanings(
        supermarket="supermarket",
        convenience="convenience kiosk newsagent tobacco variety_store general",
        food_shop="bakery butcher greengrocer deli confectionery alcohol beverages wine seafood",
        fashion="clothes shoes shoe_shop jewelry jeweller boutique bag fashion_accessories",
        home_goods="furniture hardware doityourself houseware garden_centre interior_decoration",
        electronics="electronics mobile_phone mobile_phone_shop computer hifi",
        books_and_gifts="books bookshop stationery gift gift_shop toys toy_shop florist art",
        mall="mall department_store marketplace market_place",
        pharmacy="pharmacy chemist optician medical_supply hearing_aids",
    ),
    "services": _meanings(
        beauty="hairdresser beauty beauty_shop massage tattoo cosmetics",
        laundry="laundry dry_cleaning tailor",
        bank="bank atm bureau_de_change money_lender",
        post_office="post_office parcel_locker",
    ),
    "automotive": _meanings(
        car_dealer="car car_dealership motorcycle car_rental",
        car_repair="car_repair car_parts tyres car_wash",
        fuel="fuel",
    ),
    "health": _meanings(
        hospital="hospital", clinic="clinic doctors doctor dentist veterinary physiotherapist"
    ),
    "education": _meanings(
        school="school",
        kindergarten="kindergarten childcare",
        university="university college research_institute",
        training="driving_school language_school music_school",
    ),
    "civic": _meanings(
        government="townhall town_hall courthouse government embassy diplomatic public_building",
        emergency="police fire_station prison",
        community="community_centre social_facility social_centre nursing_home library",
        worship="place_of_worship monastery",
    ),
    "tourism": _meanings(
        hotel="hotel motel hostel guest_house guesthouse",
        museum="museum gallery",
        monument="monument memorial artwork attraction viewpoint castle ruins",
    ),
    "leisure": _meanings(
        entertainment="theatre cinema arts_centre casino events_venue",
        sport="sports_centre fitness_centre stadium swimming_pool ice_rink sports_hall",
        pitch="pitch track",
        playground="playground",
        park="park garden dog_park picnic_site nature_reserve golf_course graveyard grave_yard",
    ),
    "transport": _meanings(
        parking="parking",
        station="station halt railway_station railway_halt bus_station ferry_terminal",
        shared_vehicles="bicycle_rental car_sharing taxi",
    ),
}

KEYS = sorted({*USES, *COVER, *POI_KEYS, "building", "highway", "place"})
COLUMNS = [
    *KEYS,
    *"""name area bridge tunnel layer level location covered indoor intermittent seasonal basin
    access disused abandoned parking substation garden:type building:levels height""".split(),
]
AREA_RELATIONS = [("type", "multipolygon"), ("type", "boundary")]
LINE_KEYS = ["highway", "railway"]  # a closed way of these is a loop, unless it says otherwise

# What a house or a block of flats has in its own yard, where it is private.
_DOMESTIC = "garden park swimming_pool pitch playground hot_tub sauna picnic_site dog_park parking"
_OFTEN_BURIED = "parking garage garages train_station transportation bunker service"
_KERBSIDE = "minor_distribution kiosk"
_PLACES = {value: (a, b) for a, kinds in HIERARCHY.items() for value, b in kinds.items()}


def category(key: str, value: str) -> str | None:
    """The three levels of a tag, as `a;b;c`; None for street furniture."""
    value = value.split(";")[0].strip()
    if value in FURNITURE or value not in ONLY.get(key, {value}):
        return None
    first, second = _PLACES.get(value, (POI_KEYS[key], key))
    return f"{first};{second};{key if value == 'yes' else value}"


def categories(tags: DataFrame) -> Series:
    """Each object's category, from columns named as OSM's keys, of which any may be absent.

    Furniture has none, nor has what is disused or belongs to a private yard.
    """
    found = Series(None, index=tags.index, dtype=object)
    for key in filter(tags.columns.__contains__, POI_KEYS):
        cells = _tag(tags, key)
        meanings = {value: category(key, value) for value in cells.dropna().unique()}
        found = found.fillna(cells.map(meanings))
    kind = found.astype("str").str.replace(".*;", "", regex=True)
    domestic = kind.isin(_DOMESTIC.split()) & _is_private(tags)
    kerbside = _has(tags, "substation", _KERBSIDE) | _has(tags, "location", "kiosk")
    # A shop in an underground mall is a place, but a garage or a tank below a square is not.
    buried = kind.isin(["parking", *ONLY["man_made"], *ONLY["power"]]) & is_underground(tags)
    roofed = kind.isin(["park", "garden"]) & is_hidden(tags)
    kerbside &= kind == "substation"
    return found.mask(domestic | kerbside | buried | roofed | _is_disused(tags))


def uses(tags: DataFrame) -> Series:
    """What each object's ground is used for, where its tags say."""
    use = _meaning(tags, USES)
    is_yard = _has(tags, "leisure", "park") & _is_private(tags)
    return use.mask(_is_set(tags, "building") | is_hidden(tags) | is_yard | _is_disused(tags))


def covers(tags: DataFrame) -> Series:
    """The cover class that each object's tags name, whether or not it `is_unseen`."""
    return _meaning(tags, COVER).mask(_is_set(tags, "building"), "building")


def is_unseen(tags: DataFrame) -> Series:
    """Whether an object is not the cover that it names: below ground, under a roof, or dry."""
    dry = _is_set(tags, "intermittent") | _is_set(tags, "seasonal")
    dry |= _has(tags, "basin", "detention infiltration")
    pool = _has(tags, "leisure", "swimming_pool") & _is_private(tags)
    no_water = (_meaning(tags, COVER) == "water") & (dry | pool)
    return is_underground(tags).where(_is_set(tags, "building"), is_hidden(tags) | no_water)


def is_underground(tags: DataFrame) -> Series:
    """A negative `layer` only orders what crosses, as a river under a bridge, so it is enough
    only for a kind of building that is often buried, or one of no storeys."""
    storeys = values.numbers(_tag(tags, "building:levels"))
    rises = (storeys > 0) | _tag(tags, "height").notna()
    often_buried = _has(tags, "building", _OFTEN_BURIED) | _has(tags, "amenity", "parking")
    sunk = _is_below(tags) | (_is_sunk(tags) & (often_buried | (storeys == 0)))
    return (
        _has(tags, "location", "underground underwater")
        | _has(tags, "parking", "underground")
        | _has(tags, "building", "underground")
        | (_is_set(tags, "tunnel") & ~_has(tags, "tunnel", "building_passage"))
        | (_is_set(tags, "building") & sunk & ~rises)
    )


def is_indoor(tags: DataFrame) -> Series:
    inside = _has(tags, "location", "indoor") | _has(tags, "highway", "corridor elevator")
    return _is_set(tags, "indoor") | inside


def is_hidden(tags: DataFrame) -> Series:
    return is_underground(tags) | is_indoor(tags) | _is_set(tags, "covered")


def is_tunnel(tags: DataFrame) -> Series:
    """Whether a way runs below the streets. One under an arcade or a bridge does not."""
    return is_underground(tags) | _is_below(tags) | (_is_set(tags, "covered") & _is_sunk(tags))


def barriers(tags: DataFrame) -> Series:
    """`rail` or `river` for the lines that bound blocks as streets do."""
    rail = _has(tags, "railway", "rail narrow_gauge")
    river = _has(tags, "waterway", "river canal") & ~_is_set(tags, "intermittent")
    return Series(index=tags.index, dtype="str").mask(river, "river").mask(rail, "rail")


def landmarks(tags: DataFrame) -> Series:
    """The kind of each object whose name helps to find the way. No business or home is one."""
    kinds = {
        "street": tags.highway.notna() & ~_has(tags, "highway", "platform corridor services"),
        "water": _has(tags, "waterway", "river canal") | _has(tags, "natural", "water"),
        "park": _has(tags, "leisure", "park nature_reserve")
        | _has(tags, "landuse", "cemetery forest"),
        "station": _has(tags, "railway", "station halt") | _has(tags, "amenity", "bus_station"),
        "neighbourhood": _has(tags, "place", "town village borough suburb quarter neighbourhood"),
    }
    return Series(index=tags.index, dtype="str").case_when([(on, k) for k, on in kinds.items()])


def is_street_on_land(tags: DataFrame) -> Series:
    streets = "primary secondary tertiary unclassified residential living_street"
    return _has(tags, "highway", streets) & ~_is_set(tags, "bridge") & ~is_tunnel(tags)


def is_line(tags: DataFrame) -> Series:
    """Whether a closed way is a loop and no area."""
    linear = tags[LINE_KEYS].notna().any(axis=1) & tags.building.isna()
    return (linear & (tags["area"] != "yes")) | (tags["area"] == "no")


def _is_sunk(tags: DataFrame) -> Series:
    return values.numbers(_tag(tags, "layer")) < 0


def _is_below(tags: DataFrame) -> Series:
    return _tag(tags, "level").str.fullmatch(r"-[\d.]+(;-[\d.]+)*")


def _is_private(tags: DataFrame) -> Series:
    return _has(tags, "access", "private no") | _has(tags, "garden:type", "residential private")


def _is_disused(tags: DataFrame) -> Series:
    return _is_set(tags, "disused") | _is_set(tags, "abandoned")


def _meaning(tags: DataFrame, table: Tags) -> Series:
    meaning = Series(None, index=tags.index, dtype=object)
    for key, meanings in table.items():
        meaning = meaning.fillna(_tag(tags, key).map(meanings))
    return meaning


def _has(tags: DataFrame, key: str, listed: str) -> Series:
    return _tag(tags, key).isin(listed.split())


def _is_set(tags: DataFrame, key: str) -> Series:
    cells = _tag(tags, key)
    return cells.notna() & ~cells.isin(["no", "false", "f", "0"])


def _tag(tags: DataFrame, key: str) -> Series:
    """A tag as text. Exports write `garden:type` as `garden_type` too."""
    column = next(filter(tags.columns.__contains__, [key, key.replace(":", "_")]), None)
    if column is None or not tags[column].count():
        return Series(index=tags.index, dtype="str")
    return values.code(tags[column].astype("str"))
