"""Two web processes never serve a stale page after another process's write, also after Redis restarts."""

from contextlib import ExitStack

import httpx
import psycopg

from tests.live_site import LiveSite


def test_each_web_process_observes_a_write_of_another_process(postgres, redis, tmp_path):
    environment = {"DATABASE_URL": postgres, "REDIS_URL": redis.url}
    with ExitStack() as stack:
        sites = [stack.push(LiveSite(tmp_path, environment=environment).start("web")) for _ in range(2)]
        clients = [stack.enter_context(httpx.Client(base_url=site.url, verify=False)) for site in sites]
        database = stack.enter_context(psycopg.connect(postgres, autocommit=True))

        for step_index, change_redis in enumerate([lambda: None, redis.restart]):
            change_redis()
            for write_index in range(10):
                name = f"name-{step_index}-{write_index}"
                database.execute("UPDATE arena_ladder SET name = %s", [name])
                assert all(name in client.get("/rankings/").text for client in clients)

        # A transaction that began before the page was validated, and commits after a later one.
        with psycopg.connect(postgres) as slow_writer:
            slow_writer.execute("UPDATE arena_sitesettings SET login_required = true")
            database.execute("UPDATE arena_ladder SET name = 'last'")
            assert [client.get("/rankings/").status_code for client in clients] == [200, 200]
        assert [client.get("/rankings/").status_code for client in clients] == [302, 302]
