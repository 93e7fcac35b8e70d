"""The manual's examples work, and it names every table and setting."""

import re
import shlex
import shutil
import typing
from pathlib import Path
from pkgutil import resolve_name

import pytest

from ufz_core.city import City, load_city
from ufz_core.synthetic import generate_city
from ufz_dagster.assets import STEPS
from ufz_dagster.cli.starter import add_demo_cities
from ufz_dagster.engine.registry import METHODS

ROOT = Path(__file__).parent.parent
PAGES = {file.stem: file.read_text(encoding="utf-8") for file in (ROOT / "docs").glob("*.md")}


def examples(language, text):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("example", examples("toml", "".join(PAGES[p] for p in sorted(PAGES))))
def test_each_city_toml_is_valid(tmp_path, example):
    (tmp_path / "city").mkdir()
    (tmp_path / "city" / "city.toml").write_text(example, encoding="utf-8")
    assert load_city(tmp_path / "city").model_fields_set > {"name"}


@pytest.mark.parametrize("page", ["docs/python.md", "tests/examples_0_1_0.md"])
def test_the_python_examples_of_today_and_of_0_1_0_run(town, home, monkeypatch, capsys, page):
    shutil.copytree(town, town.with_name("synthetic"))
    for folder in home.glob("warehouse/*/city=town"):
        folder.rename(folder.with_name("city=synthetic"))
    monkeypatch.chdir(home)
    for example in examples("python", (ROOT / page).read_text(encoding="utf-8")):
        exec(example, {})
    assert "residential" in capsys.readouterr().out


def test_every_setting_is_described():
    kinds = [
        k
        for f in City.model_fields.values()
        for k in (f.annotation, *typing.get_args(f.annotation))
    ]
    keys = {key for kind in [City, *kinds] for key in getattr(kind, "model_fields", ())}
    assert {key for key in keys if f"`{key}`" not in PAGES["settings"]} == set()


def test_every_table_is_listed():
    family = re.compile(rf"({'|'.join(METHODS)})_(embedding|clusters|predictions)")
    listed = PAGES["tables"] + PAGES["papers"]
    assert [n for n in STEPS if f"`{n}`" not in listed and not family.fullmatch(n)] == []


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_public_name_exists():
    names = re.findall(r"^\| `(ufz_[\w.]+)`", PAGES["api"], re.MULTILINE)
    assert len(names) > 20 and all(map(resolve_name, names))


@pytest.mark.parametrize("user", ["A researcher", "A planner"])
def test_a_walk_through_runs_as_written(home, ufz, monkeypatch, user):
    monkeypatch.chdir(home)
    generate_city(home / "cities" / "synthetic", side=12)
    add_demo_cities(home / "cities")
    section = PAGES["walkthroughs"].split(f"## {user}")[1].split("\n## ")[0]
    for settings in examples("toml", section):
        (home / "cities" / "thesis").mkdir()
        (home / "cities" / "thesis" / "city.toml").write_text(settings, encoding="utf-8")
    for command in map(shlex.split, re.findall(r"^    ufz (.*)", section, re.MULTILINE)):
        assert ufz(*command).strip()
        if command[0] in ("export", "suggest"):
            assert Path(command[2]).stat().st_size > 100
