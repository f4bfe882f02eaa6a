"""How a full adapter tells LightRAG's submit from others, over real sockets."""

import json
import select

import pytest

from tests.harness.plan import LIGHTRAGS_FORM
from tests.peers.adapter import CONTENT, answer_on, form, submit_head
from trio_adapter.units import KIB

HTTPX = "User-Agent: python-httpx/0.28"


def fields_of(fields):
    opening = "--cut\r\nContent-Disposition: form-data; name="
    return "".join(
        f'{opening}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items()
    ).encode()


LIGHTRAGS = fields_of(LIGHTRAGS_FORM)


@pytest.fixture
def full(start, atlas):
    """An adapter, and the task that holds its only slot."""
    adapter = start(atlas, adapter_max_jobs=1)
    return adapter, adapter.ready()


def test_lightrag_waits_unstored_whatever_its_headers_and_further_fields(full, atlas):
    adapter, holder = full
    body = fields_of({"later": "x" * 10 * KIB} | LIGHTRAGS_FORM | {"ocr_lang": "de"}) + form()
    with adapter.connect(submit_head(len(body), "User-Agent: proxy") + body) as connection:
        adapter.wait_for_metric("submits_waiting", 1)
        assert len(adapter.folders) == 1
        adapter.http.get(f"/v1/result/{holder}")
        task = json.load(answer_on(connection))["task_id"]
    assert adapter.poll(task)["task_status"] == "success"
    assert atlas.uploads[1].content == CONTENT


def test_httpx_is_waited_for_when_its_fields_come_after_another_clients_refusal(full):
    adapter, _ = full
    body = LIGHTRAGS + form()
    with (
        adapter.connect(submit_head(len(body), HTTPX)) as stalled,
        adapter.connect(submit_head(len(body))) as other,
    ):
        assert answer_on(other).status == 429
        stalled.sendall(body)
        adapter.wait_for_metric("submits_waiting", 1)
        assert select.select([stalled], [], [], 0)[0] == []


def test_every_other_form_is_refused_without_a_wait_for_a_slot(full):
    adapter, _ = full
    eight = {name: value for name, value in LIGHTRAGS_FORM.items() if name != "ocr_preset"}
    for body in [
        form(),
        fields_of(eight) + form(),
        form().removesuffix(b"--cut--\r\n") + LIGHTRAGS + b"--cut--\r\n",
        fields_of({"filler": "x" * 200 * KIB}) + LIGHTRAGS + form(),
        b"--cut\r\nno multipart\r\n\r\n",
        LIGHTRAGS[:100],  # and then nothing
    ]:
        with adapter.connect(submit_head(max(len(body), 200), HTTPX) + body) as connection:
            answer = answer_on(connection)
            assert (answer.status, answer.headers["Retry-After"]) == (429, "1")
    assert len(adapter.folders) == 1


def test_with_the_flag_every_client_waits(start, atlas):
    adapter = start(atlas, patient=True, adapter_max_jobs=1)
    adapter.ready()
    with adapter.connect(submit_head(len(form())) + form()):
        adapter.wait_for_metric("submits_waiting", 1)
