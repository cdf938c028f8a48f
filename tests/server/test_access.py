import re

import pytest

from tempomix.server.api.token import current_token, rotate_token

SIGN_ON = {"user_header": "X-User", "trusted_proxies": "192.0.2.0/28, 2001:db8::1"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
        ({"X-Forwarded-For": "192.0.2.7"}, 403),
    ],
)
def test_on_loopback_only_the_servers_own_page_may_call(client, headers, status):
    assert client.get("/analyses", headers=headers).status_code == status


@pytest.mark.parametrize("config", [{"host": "0.0.0.0"}, {"public_url": "https://lab.example"}])
def test_no_route_but_health_and_sign_in_is_open(make_client, config):
    client = make_client(**config)
    paths = client.get("http://localhost/openapi.json").json()["paths"]
    statuses = {
        (path, method): client.request(method, "http://localhost" + re.sub("{.*?}", "1", path))
        for path, methods in paths.items()
        for method in methods
    }
    open_paths = {path for (path, _), answer in statuses.items() if answer.status_code != 401}
    assert len(statuses) > 20
    assert open_paths == {"/api/v1/health", "/api/v1/session"}


def test_the_token_works_as_bearer_or_cookie_until_it_is_rotated(make_client, tmp_path):
    script, browser = make_client(host="0.0.0.0"), make_client(host="0.0.0.0")
    token = current_token(tmp_path / "data")
    assert (tmp_path / "data" / "token").stat().st_mode & 0o077 == 0
    for wrong in ("", token[:-1], "é"):
        assert browser.post("/session", json={"token": wrong}).status_code == 401
    assert "HttpOnly" in browser.post("/session", json={"token": token}).headers["set-cookie"]
    script.headers["Authorization"] = f"Bearer {token}"
    assert [caller.get("/analyses").status_code for caller in (script, browser)] == [200, 200]
    assert browser.delete("/trash", headers={"Origin": "http://other.example"}).status_code == 403

    rotate_token(tmp_path / "data")
    assert [caller.get("/analyses").status_code for caller in (script, browser)] == [401, 401]


def test_a_user_header_counts_only_from_the_sign_on_proxy(make_client, dataset_id):
    proxy, stranger = make_client("192.0.2.1", **SIGN_ON), make_client("192.0.2.99", **SIGN_ON)
    request = {"json": {"dataset_id": dataset_id, "owner": "b"}, "headers": {"X-User": "a"}}
    assert proxy.post("/analyses", **request).json()["owner"] == "a"
    assert proxy.get("/analyses").status_code == 401
    request["headers"]["X-Forwarded-For"] = "192.0.2.1"
    assert stranger.post("/analyses", **request).status_code == 401


def test_a_prefix_may_be_kept_or_stripped_by_the_proxy(make_client, tmp_path):
    client = make_client(public_url="https://lab.example/tools/tempomix/")
    bearer = {"Authorization": f"Bearer {current_token(tmp_path / 'data')}"}
    for root in ("http://localhost", "http://localhost/tools/tempomix"):
        assert client.get(f"{root}/api/v1/analyses").status_code == 401
        headers = bearer | {"Origin": "https://lab.example"}
        assert client.get(f"{root}/api/v1/analyses", headers=headers).status_code == 200
        assert client.get(f"{root}/docs/swagger-ui.css").status_code == 200
    bare = client.get("http://localhost/tools/tempomix", follow_redirects=False)
    assert bare.headers["location"] == "/tools/tempomix/"
