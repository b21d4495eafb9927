from http.client import HTTPConnection

import pytest

pytestmark = pytest.mark.browser


def socket_status(url, **headers):
    """101 if the socket opens."""
    connection = HTTPConnection(url.removeprefix("http://"), timeout=30)
    headers |= {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    }
    connection.request("GET", "/_stcore/stream", headers=headers)
    return connection.getresponse().status


@pytest.mark.parametrize("options", [(), ("--host", "0.0.0.0", "--read-only")])
def test_a_session_opens_only_under_a_local_or_allowed_host_name(serve, options):
    url = serve("--allow-host", "mt.example.org", *options)().url
    hosts = (url.removeprefix("http://"), "mt.example.org", "other.example.org")
    assert [socket_status(url, Host=h, Origin=f"https://{h}") for h in hosts] == [101, 101, 403]


@pytest.mark.parametrize("options", [(), ("--host", "0.0.0.0", "--read-only")])
def test_the_socket_refuses_a_page_from_elsewhere(serve, options):
    url = serve(*options)().url
    assert socket_status(url, Origin=url) == 101
    for origin in ("http://127.0.0.1:1", "http://localhost", "http://other.example.org", "null"):
        assert socket_status(url, Origin=origin) == 403
