from http.client import HTTPConnection

import pytest

pytestmark = pytest.mark.browser


def test_a_session_opens_only_under_a_local_or_allowed_host_name(serve):
    address = serve("--allow-host", "mt.example.org")().url.removeprefix("http://")

    def status(host):
        connection = HTTPConnection(address, timeout=30)
        headers = {
            "Host": host,
            "Origin": f"http://{host}",
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
        }
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status

    assert [status(host) for host in (address, "mt.example.org", "other.example.org")] == [
        101,
        101,
        403,
    ]
