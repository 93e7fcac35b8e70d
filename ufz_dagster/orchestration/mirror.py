"""Making Dagster's records say what the warehouse says.

Dagster calls an asset stale only where its own parent was rebuilt, and failed until it runs again.
It never looks at files. So where it is wrong, the asset's last materialization is restated: with
the same data version and metadata, and with the provenance that gives the true state.
"""

from collections.abc import Mapping
from functools import cache

import dagster as dg
from dagster._core.definitions import data_version as tags
from dagster._core.events import StepMaterializationData

from ufz_dagster.assets import STEPS
from ufz_dagster.engine.steps import STUDY, Step
from ufz_dagster.orchestration.instance import PARTITIONS
from ufz_dagster.orchestration.runs import runs_of
from ufz_dagster.planner import stale_assets
from ufz_dagster.surveys import Survey
from ufz_dagster.warehouse import Warehouse

Records = Mapping[str, dg.EventLogRecord | None]
# The UI gives this as the cause: "removed dependency on outdated_inputs".
_OUTDATED = tags.get_input_data_version_tag(dg.AssetKey("outdated_inputs"))
_STALE = "Stale: its files, settings, parents or code have changed, or its table is damaged."


def mirror(instance: dg.DagsterInstance, survey: Survey, warehouse: Warehouse) -> None:
    """Restate each asset of a city that Dagster is wrong about. Hold the city's lock for this."""
    city, stale = survey.name, set(survey.stale if survey.city else STEPS)
    if survey.city:
        everything = stale_assets(survey.city, warehouse, list(STEPS))
        stale |= {name for name in everything if STEPS[name].group == STUDY}
    records: dict[str, dg.EventLogRecord | None] = {}
    run_of = cache(instance.get_run_by_id)
    for name, step in STEPS.items():
        record = records[name] = _latest(instance, name, city)
        said = record.asset_materialization if record else None
        attempt = run_of(run_id) if (run_id := _fruitless_run(instance, name, city)) else None
        if attempt and not attempt.is_finished:
            continue
        if name in stale:
            why = f"Stale: {survey.fault}" if survey.fault else _STALE
            stays_red = attempt and attempt.is_failure
            if said and not stays_red and said.description != why:
                outdated = {**(said.tags or {}), _OUTDATED: "outdated"}
                outdated.setdefault(tags.CODE_VERSION_TAG, step.code_version)
                _restate(instance, record, said._replace(description=why, tags=outdated))
        elif stamp := warehouse.stamp(name, city):
            true = _provenance(step, stamp.fingerprint, records)
            if said and not attempt and _implies(said.tags or {}, true):
                continue
            if not said or (said.tags or {}).get(tags.DATA_VERSION_TAG) != stamp.fingerprint:
                said = dg.AssetMaterialization(name, partition=city)
            _restate(instance, record, said._replace(description=None, tags=true))
            records[name] = _latest(instance, name, city)
            if attempt:
                _pass_checks(instance, step, city)


def forget(instance: dg.DagsterInstance, city: str) -> None:
    """Delete a city's partition, its runs and what they materialized."""
    instance.delete_dynamic_partition(PARTITIONS, city)
    for run in runs_of(instance, city, limit=None):
        instance.delete_run(run.dagster_run.run_id)
    keys = [dg.AssetKey(name) for name in STEPS]
    instance.wipe_asset_cached_status(keys)
    for key, event in instance.get_latest_materialization_events(keys).items():
        # An asset's page keeps its own copy of the newest materialization.
        if event and event.asset_materialization and event.asset_materialization.partition == city:
            others = instance.get_materialized_partitions(key) - {city}
            if others and (other := _latest(instance, key.to_user_string(), min(others))):
                instance.store_event(other.event_log_entry)
            else:
                instance.wipe_assets([key])


def _latest(instance: dg.DagsterInstance, name: str, city: str) -> dg.EventLogRecord | None:
    wanted = dg.AssetRecordsFilter(dg.AssetKey(name), asset_partitions=[city])
    return next(iter(instance.fetch_materializations(wanted, limit=1).records), None)


def _fruitless_run(instance: dg.DagsterInstance, name: str, city: str) -> str | None:
    """The last run that set out to build an asset, unless it has been materialized since."""
    log = instance.event_log_storage
    attempts = log.get_latest_asset_partition_materialization_attempts_without_materializations
    return attempts(dg.AssetKey(name)).get(city, (None,))[0]


def _provenance(step: Step, fingerprint: str, records: Records) -> dict[str, str]:
    """The tags of a materialization that is in step with its code and its parents."""
    true = {tags.DATA_VERSION_TAG: fingerprint, tags.CODE_VERSION_TAG: step.code_version}
    for parent in step.parents.values():
        if record := records[parent]:
            key = dg.AssetKey(parent)
            version = tags.extract_data_version_from_entry(record.event_log_entry)
            true[tags.get_input_data_version_tag(key)] = version.value if version else ""
            true[tags.get_input_event_pointer_tag(key)] = str(record.storage_id)
    return true


def _implies(said: Mapping[str, str], true: Mapping[str, str]) -> bool:
    """Whether a materialization has the true versions, and came after each of its parents."""
    pointers = [tag for tag in true if tag.startswith(tags.INPUT_EVENT_POINTER_TAG_PREFIX)]
    return (
        _OUTDATED not in said
        and all(said.get(t) == true[t] for t in (tags.DATA_VERSION_TAG, tags.CODE_VERSION_TAG))
        and all(said.get(t, "").isdigit() and int(said[t]) >= int(true[t]) for t in pointers)
    )


def _restate(
    instance: dg.DagsterInstance, old: dg.EventLogRecord | None, new: dg.AssetMaterialization
) -> None:
    """With the old one's run and time, since nothing was built now."""
    if old is None:
        instance.report_runless_asset_event(new)
        return
    entry = old.event_log_entry
    event = entry.get_dagster_event()._replace(event_specific_data=StepMaterializationData(new))
    instance.store_event(entry._replace(dagster_event=event))


def _pass_checks(instance: dg.DagsterInstance, step: Step, city: str) -> None:
    """A table is stored only once it has passed them."""
    for check in step.checks:
        instance.report_runless_asset_event(
            dg.AssetCheckEvaluation(dg.AssetKey(step.name), check.__name__, True, partition=city)
        )
