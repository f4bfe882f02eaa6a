"""An Atlas that misbehaves, and what the adapter sends to one that does not."""

import gzip
import platform
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.peers.adapter import MIB, TOKEN, eventually, free_port
from tests.peers.docling import SMALL_BUNDLE, Atlas, Loopback, large_bundle, zip_of
from trio_adapter.causes import errors


def endless(request, bundle):
    request.begin(200, Connection="close")
    for _ in range(4000):
        request.wfile.write(bytes(MIB))


def trickled(request, bundle):
    request.begin(200, Content_Length=1000)
    for _ in range(1000):
        request.wfile.write(b"P")
        time.sleep(0.05)


def gzipped(request, bundle):
    request.answer(200, gzip.compress(bundle + bytes(64 * MIB), 1), Content_Encoding="gzip")


def cut(request, bundle):
    request.begin(200, Content_Length=len(bundle) + 1, Connection="close")
    request.wfile.write(bundle)


def cut_without_a_length(request, bundle):
    request.begin(200, Connection="close")
    request.wfile.write(bundle[:-9])


def dies(request, bundle):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Ty")
    request.close_connection = True


def answers(status, body=b"SECRET", **headers):
    return lambda request, bundle: request.answer(status, body, **headers)


def test_each_bad_answer_has_its_cause_and_leaves_nothing(start, atlas):
    adapter = start(atlas, adapter_max_result_bytes="20MiB", adapter_outage_wait_seconds=0)
    adapter.convert()
    before = adapter.memory()
    misbehaviours = [
        (endless, errors.ResultTooLarge),
        (gzipped, errors.InvalidResult),
        (cut, errors.InvalidResult),
        (cut_without_a_length, errors.InvalidResult),
        (dies, errors.Unreachable),
        (answers(307, Location=f"{atlas.url}/elsewhere"), errors.Unreachable),
        (answers(200), errors.InvalidResult),
        (answers(200, b""), errors.InvalidResult),
        (answers(200, zip_of({"inner/document.json": "{}"})), errors.InvalidResult),
        (answers(413), errors.TooLargeForDocling),
        (answers(500), errors.CouldNotConvert),
        (answers(504), errors.TimedOut),
    ]
    for atlas.send_result, cause in misbehaviours:
        assert adapter.failure() == cause.message
        adapter.wait_until_empty()
    assert (len(atlas.uploads), atlas.trials) == (1 + len(misbehaviours), [])
    assert "/elsewhere" not in atlas.paths
    assert adapter.memory() - before < 16 * MIB
    assert atlas.url.removeprefix("http://") not in adapter.log


def test_a_trickled_result_buys_no_time(start, atlas):
    atlas.send_result = trickled
    adapter = start(atlas, inference_timeout_seconds=1)
    assert adapter.failure() == errors.TimedOut.message
    adapter.wait_until_empty()


def test_the_largest_job_is_never_held_in_memory(adapter, atlas):
    adapter.convert()
    before = adapter.memory()
    bundle = large_bundle(99 * MIB)
    atlas.convert = lambda upload: bundle
    assert adapter.convert(bytes(50 * MIB)) == bundle
    assert adapter.memory() - before < 20 * MIB


def test_finished_jobs_give_their_memory_back(start, atlas, need):
    need(platform.libc_ver()[0] == "glibc", "glibc")
    adapter = start(atlas, adapter_max_jobs=8)
    adapter.convert()
    before = adapter.memory("VmRSS")
    bundle = large_bundle(8 * MIB)
    atlas.convert = lambda upload: bundle
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: adapter.convert(bytes(8 * MIB)) == bundle, range(8)))
    atlas.convert = lambda upload: SMALL_BUNDLE
    adapter.convert()
    adapter.wait_until_empty()
    assert adapter.memory("VmRSS") - before < 3 * MIB


def test_refusals_before_a_large_body_are_understood(start, atlas):
    adapter = start(atlas, adapter_upstream_backoff_seconds=0, adapter_upstream_max_attempts=999)
    atlas.permits.acquire()  # another caller
    task = adapter.submit(bytes(30 * MIB))
    eventually(lambda: atlas.refused_as_busy)
    atlas.permits.release()
    assert adapter.poll(task)["task_status"] == "success"
    assert len(atlas.uploads[0].content) == 30 * MIB
    atlas.token = "another"
    assert adapter.failure(bytes(30 * MIB)) == errors.CredentialRefused.message


def test_a_document_waits_for_an_atlas_that_starts_late(start):
    port = free_port()
    adapter = start(
        adapter_upstream_endpoint=f"http://127.0.0.1:{port}",
        api_token=TOKEN,
        adapter_upstream_backoff_seconds=0.2,
        adapter_upstream_max_attempts=50,
    )
    task = adapter.submit()
    eventually(lambda: adapter.metric('upstream_attempts_total{attempt="retry"}'))
    with Atlas(port):
        assert adapter.poll(task)["task_status"] == "success"


@pytest.mark.parametrize("ending", ["/", "/internal/lightrag/bundle/"])
def test_the_token_goes_to_atlas_and_never_to_a_proxy(start, atlas, ending):
    seen = []
    with Loopback(lambda request: seen.append(request.path) or request.refuse(502)) as proxy:
        proxies = {"HTTP_PROXY": proxy.url, "ALL_PROXY": proxy.url, "NO_PROXY": ""}
        adapter = start(atlas, adapter_upstream_endpoint=atlas.url + ending, **proxies)
        assert adapter.convert() == SMALL_BUNDLE
    assert seen == []
    assert atlas.uploads[0].headers["Accept-Encoding"] == "identity"


def test_without_a_token_the_adapter_warns_and_sends_no_header(start, atlas):
    atlas.token = None
    adapter = start(atlas, api_token=" ")
    adapter.convert()
    assert "Authorization" not in atlas.uploads[0].headers
    assert "DOCLING_API_TOKEN is not set" in adapter.log


def test_names_arrive_as_text_with_their_extension(adapter, atlas):
    names = {
        "季度報告.docx": "季度報告.docx",
        "../../etc/a b.tar.gz": "a b.tar.gz",
        "C:\\Users\\me\\plan.XLSX": "plan.XLSX",
        'a"; name="use_ocr\r\n\r\nalways.pdf': 'a"; name="use_ocr____always.pdf',
        "я" * 3000 + ".pptx": "я" * 117 + ".pptx",
    }
    for name in names:
        adapter.convert(b"text", name)
    assert [(u.name, u.fields) for u in atlas.uploads] == [(name, []) for name in names.values()]
