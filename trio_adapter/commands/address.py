"""Where a program on this machine reaches the adapter."""

from trio_adapter.settings import Address

LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def url_of(address: Address) -> str:
    host = address.adapter_host.strip("[]")
    host = LOOPBACK_FOR.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{address.adapter_port}"
