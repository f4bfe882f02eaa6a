"""The reference pages name what the code has."""

import re

from prometheus_client import generate_latest

from tests import ROOT
from trio_adapter import errors, metrics
from trio_adapter.settings import Settings


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_every_setting_cause_and_metric_is_documented():
    for name in Settings.model_fields:
        assert f"`DOCLING_{name.upper()}`" in page("settings")
    for cause in errors.Failure.__subclasses__():
        assert f"| `{cause.label()}` | {cause.message} |" in page("api")
    for family in metrics.REGISTRY._collector_to_names:
        assert f"`{family.describe()[0].name.removeprefix('docling_adapter_')}" in page("metrics")


def test_the_alerts_select_series_that_exist_from_the_start():
    alerts = re.findall(r'expr: \S*?(docling_\w+)(?:\{(\w+)=~?"(.+?)"\})?', page("metrics"))
    assert len(alerts) == page("metrics").count("- alert:") > 0
    series = metrics.REGISTRY.restricted_registry([name for name, _, _ in alerts])
    text = generate_latest(series).decode()
    for name, label, values in alerts:
        for value in values.split("|"):
            assert (f'\n{name}{{{label}="{value}"}} ' if label else f"\n{name} ") in text


def test_every_test_that_the_deadlines_page_cites_exists():
    source = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    cited = re.findall(r"`(test_\w+)`", page("deadlines"))
    assert cited
    assert [name for name in cited if f"def {name}(" not in source] == []
