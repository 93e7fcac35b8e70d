"""What the default functions are called in other languages. The lists are model-labelled."""

import unicodedata
from collections.abc import Iterable

_NAMES = {
    "residential": """
        housing homes 居住 住宅 居住区 住宅区 住居 주거 wohnen wohngebiet wohnbau résidentiel
        habitat habitation residencial vivienda habitação residenziale жилая жилье жильё
    """,
    "commercial": """
        commerce business retail 商业 商業 商服 商业服务 商业服务业 商务 상업 handel gewerbe
        commerces comercial comercio comércio commerciale commercio коммерческая торговая
        деловая
    """,
    "industrial": """
        industry 工业 工業 工矿 工业仓储 공업 산업 industrie industriegebiet industriel
        industria indústria industriale промышленная производственная
    """,
    "public": """
        institutional civic 公共 公共服务 公共服務 公共管理 公共管理与公共服务 公共设施 公益
        공공 öffentlich gemeinbedarf équipements équipement público equipamiento equipamentos
        institucional pubblico общественная
    """,
    "green": """
        park parks open_space greenspace 绿地 綠地 緑地 绿地与广场 公园 公園 녹지 공원 grün
        grünfläche espaces_verts espace_vert vert verde zona_verde área_verde зелёная зеленая
        рекреационная
    """,
    "transport": """
        transportation 交通 交通设施 道路与交通设施 交通运输 교통 verkehr verkehrsfläche
        transports transporte trasporti транспорт транспортная
    """,
    "mixed": """
        mixed_use 混合 混合功能 複合 복합 mischgebiet mixte mixto misto смешанная
    """,
}
_ENDINGS = ("用地", "地域", "지역", "_зона", "_land", "_area", "_zone")


def usual_function(name: str) -> str | None:
    """The default function, or `mixed`, that a name means in any supported language."""
    plain = "_".join(unicodedata.normalize("NFKC", name).casefold().replace("-", " ").split())
    for ending in _ENDINGS:
        plain = plain.removesuffix(ending)
    return next(
        (usual for usual, names in _NAMES.items() if plain in [usual, *names.split()]), None
    )


def respelled(names: Iterable[str], spellings: Iterable[str]) -> list[str]:
    """Each name as one of the `spellings` has it, by case or by meaning, or else as it is."""
    names, spellings = list(names), list(spellings)
    by_case = {spelling.casefold(): spelling for spelling in spellings}
    unmatched = [s for s in spellings if s.casefold() not in set(map(str.casefold, names))]
    by_meaning = {
        usual_function(s): s for s in sorted(unmatched, reverse=True) if usual_function(s)
    }
    return [
        by_case.get(name.casefold()) or by_meaning.pop(usual_function(name), name) for name in names
    ]
