"""What OpenStreetMap's tags mean here: POI categories, land cover and labels."""

from pandas import DataFrame, Series

Tags = dict[str, dict[str, str]]  # key → value → meaning


def _meanings(**values_by_meaning: str) -> dict[str, str]:
    return {v: meaning for meaning, values in values_by_meaning.items() for v in values.split()}


LABELS: Tags = {
    "amenity": _meanings(public="school college university hospital kindergarten prison"),
    "leisure": _meanings(green="park golf_course nature_reserve recreation_ground common"),
    "landuse": _meanings(
        residential="residential",
        commercial="commercial retail",
        industrial="industrial port depot quarry landfill",
        public="education institutional civic civic_admin governmental religious",
        green="forest farmland farm meadow orchard vineyard allotments cemetery park "
        "recreation_ground village_green",
    ),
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

KEYS = sorted({*LABELS, *COVER, *POI_KEYS, "building", "highway"})
OTHER_TAGS = ["name", "tunnel", "bridge", "area", "building:levels", "height"]
_PLACES = {value: (a, b) for a, kinds in HIERARCHY.items() for value, b in kinds.items()}


def category(key: str, value: str) -> str | None:
    """The three levels of a tag, as `a;b;c`; None for street furniture."""
    value = value.split(";")[0].strip()
    if value in FURNITURE or value not in ONLY.get(key, {value}):
        return None
    first, second = _PLACES.get(value, (POI_KEYS[key], key))
    return f"{first};{second};{key if value == 'yes' else value}"


def categories(tags: DataFrame) -> Series:
    """Each object's category, from columns named as OSM's keys. Furniture has none."""
    found = Series(None, index=tags.index, dtype=object)
    for key in filter(tags.columns.__contains__, POI_KEYS):
        meanings = {value: category(key, value) for value in tags[key].dropna().unique()}
        found = found.fillna(tags[key].map(meanings))
    return found
