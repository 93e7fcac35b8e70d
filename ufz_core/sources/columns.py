"""The usual names of columns, best first, as `key` spells them."""

import re


def key(name: object) -> str:
    """A column name without case, spaces and punctuation: `Start Time` is `starttime`."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# LAT pairs up with LON, name by name.
LON = _names(
    "longitude lon lng long 经度 經度 経度 경도 долгота longitud longitudine längengrad "
    "pointx xcoord easting x"
)
LAT = _names(
    "latitude lat lat lat 纬度 緯度 緯度 위도 широта latitud latitudine breitengrad "
    "pointy ycoord northing y"
)
GEOMETRY = _names("geometry geom wkt wkb thegeom wkbgeometry geometrywkt shape geoshape geo way")
LOCATION = _names(
    "location lnglat lonlat 坐标 经纬度 coordinates position latlon latlng latlong geopoint2d"
)

POI_ID = _names("uid fsqplaceid fsqid poiid placeid placekey businessid sourceid osmid id 编号")
NAME = _names("name namesprimary displaynametext locationname poiname title 名称 名稱 名字")
CATEGORY = _names(
    "category categories categoryname poicategory poitype type class kind tag amenity "
    "类型 类别 分类 類型 類別 分類 poi类型 行业分类 種別 業種 カテゴリ 업종 분류 카테고리 "
    "kategorie branche typ catégorie categorie categoría categoria tipo категория рубрика тип"
)
CATEGORY_LEVELS = (
    _names(
        "category1 bigtype type1 level1 cat1 maincategory 大类 大類 一级分类 一级类 行业大类 "
        "大分類 대분류 상권업종대분류명"
    ),
    _names(
        "category2 midtype type2 level2 cat2 subcategory subclass 中类 中類 二级分类 二级类 "
        "行业中类 中分類 중분류 상권업종중분류명"
    ),
    _names(
        "category3 smalltype subtype type3 level3 cat3 小类 小類 三级分类 三级类 行业小类 "
        "小分類 소분류 상권업종소분류명"
    ),
)
CATEGORY_CODES = {  # by the scheme that they follow
    "amap": _names("typecode 类型编码 类型代码 分类代码"),
    "naics": _names("naics naicscode naics2017 naics2022 naics6 primarynaics"),
    "nace": _names(
        "nace nacecode nacerev2 nace2 codenace wz wz2008 naf codenaf ape codeape cnae ateco"
    ),
}
INFLUENCE = _names("influence hits results weight 影响力")

ROAD_CLASS = _names("highway fclass roadclass class roadtype type 道路等级 道路类型")
ROAD_FLAGS = _names("roadflagsvalues roadflagsbetween tunnel bridge")
COVER_CLASS = _names("cover landcover class fclass type category gridcode 类型 地类")
LABEL = _names("label landuse function class use zoning category type 用地类型 用地性质 功能 类型")
LAND_USE = _names("landuse use fclass class function zoning category type 用地类型 用地性质")
PARCEL_ID = _names("parcelid blockid tazid geoid id")

STATION = _names(
    "stationid stationno stationnumber stationcode 站点编号 站点id 대여소번호 "
    "station number id code"
)
VEHICLE = _names("bikeid vehicleid")
RIDE = _names("rideid tripid rentalid orderid journeyid 订单号 订单编号 number id")
DATE = _names("date 日期")
TIME_OF_DAY = _names("time hour 时间")
LAST_REPORT = _names("lastreported lastupdate lastcommunicationtime")
TIME = _names(
    "lastupdated timestamp datetime snapshottime time date 时间 采集时间 lastupdate lastreported"
)
BIKES = _names(
    "numbikesavailable numvehiclesavailable bikesavailable availablebikes freebikes bikes "
    "restored restorecount 可借车辆 可借 可租"
)
DOCKS = _names(
    "numdocksavailable docksavailable availabledocks availablebikestands emptydocks emptyslots "
    "freedocks docks rented rentcount 可还车位 可还 空位"
)
CAPACITY = _names("capacity totaldocks bikestands")


def _trip_end(sides: str, times: str) -> dict[str, tuple[str, ...]]:
    """Names that join a word for the end, before or after, to a word for the part."""
    parts = {
        "time": "datetime time timestamp timelocal timems 일시 时间 時間 hora",
        "date": "date datelocal 日期 fecha",
        "station": "stationid stationnumber stationno stationcode terminal kioskid 대여소번호 "
        "站点编号 cicloestacion station stationname kioskname 대여소명 站点",
        "lon": "stationlongitude stationlng stationlon longitude lng lon long locationx "
        "centroidlongitude 经度 x",
        "lat": "stationlatitude stationlat latitude lat locationy centroidlatitude 纬度 y",
    }
    names = {
        part: tuple(
            name for word in words.split() for s in sides.split() for name in (s + word, word + s)
        )
        for part, words in parts.items()
    }
    return names | {"time": names["time"] + _names(times)}


TRIP_ENDS = {
    "start": _trip_end(
        "start tripstart from departure origin checkout pickup unlock 대여 开始 起点 借车 retiro",
        "startedat departure",
    ),
    "end": _trip_end(
        "end tripend stop tripstop to return arrival destination dropoff lock 반납 结束 终点 还车 "
        "arribo",
        "endedat return arrival",
    ),
}

KNOWN = frozenset().union(
    *(LON, LAT, GEOMETRY, LOCATION, POI_ID, NAME, CATEGORY, *CATEGORY_LEVELS, INFLUENCE),
    *(*CATEGORY_CODES.values(), ROAD_FLAGS),
    *(ROAD_CLASS, COVER_CLASS, LABEL, LAND_USE, PARCEL_ID, STATION, TIME, BIKES, DOCKS, CAPACITY),
    *(names for end in TRIP_ENDS.values() for names in end.values()),
)
