"""The reference pages name what the code has."""

import re

from prometheus_client import generate_latest

from tests import ROOT
from trio_adapter import metrics
from trio_adapter.causes import errors
from trio_adapter.settings import Settings


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def test_every_setting_cause_and_metric_is_documented():
    for name in Settings.model_fields:
        assert f"`DOCLING_{name.upper()}`" in page("settings")
    for cause in errors.Failure.__subclasses__():
        assert f"| `{cause.label()}` | {cause.message} |" in page("api")
    for family in metrics.REGISTRY._collector_to_names:
        assert f"`{family.describe()[0].name.removeprefix('docling_adapter_')}" in page("api")


def test_the_alerts_select_series_that_exist_from_the_start():
    alerts = re.findall(r'expr: \S*?(docling_\w+)(?:\{(\w+)=~?"(.+?)"\})?', page("api"))
    assert len(alerts) == page("api").count("- alert:") > 0
    series = metrics.REGISTRY.restricted_registry([name for name, _, _ in alerts])
    text = generate_latest(series).decode()
    for name, label, values in alerts:
        for value in values.split("|"):
            assert (f'\n{name}{{{label}="{value}"}} ' if label else f"\n{name} ") in text


def test_every_link_leads_to_a_page_and_a_heading():
    def anchors(file):
        headings = re.findall(r"^#+ (.+)", file.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
    links = [
        (file, path, anchor)
        for file in pages
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", file.read_text())
    ]
    assert links
    for file, path, anchor in links:
        target = file.parent / path if path else file
        assert target.exists(), (file.name, path)
        assert not anchor or anchor in anchors(target), (file.name, path, anchor)
