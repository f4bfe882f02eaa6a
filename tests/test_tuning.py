import inspect

import httpcore

from trio_adapter import tuning


def test_httpcore_still_reads_by_the_constant_that_we_set():
    connection = httpcore.AsyncHTTP11Connection
    source = inspect.getsource(inspect.getmodule(connection.__init__))
    assert "READ_NUM_BYTES = " in source
    assert "self.READ_NUM_BYTES" in source
    tuning.enlarge_httpcore_reads()
    assert connection.READ_NUM_BYTES == tuning.SOCKET_CHUNK
