from tests.platform.cli.test_site_errors import ME_RESPONSE, start_stub_server  # noqa: F401


def test_submit_prints_the_position_once_and_again_at_the_timeout(maklum, start_stub_server):  # noqa: F811
    version = {"id": 1, "bot": "kit", "number": 1, "url": "/", "held": True, "status": "pending"}
    waiting_responses = [(200, version | {"queue_position": position}) for position in (7, 3, None)]
    site = start_stub_server(ME_RESPONSE, (201, version), *waiting_responses, (200, version | {"status": "ready"}))
    maklum("login", site.url, "--token", "secret")
    assert maklum("submit", "kit", "--hold").stderr == "Position in the queue: 7\n"

    site.responses += [(200, version), waiting_responses[1]]
    assert "Position in the queue: 3" in maklum("submit", "kit", "--wait", "0", status=1).stdout
