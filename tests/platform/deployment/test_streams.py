"""Event streams on real processes: restarts of Redis and of the web process, and a small crowd."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
from playwright.sync_api import expect
from redis import Redis

from benchmarks.spectators import measure_site
from maklum_arena.events.notifications import REDIS_CHANNEL
from tests.event_streams import EventStream
from tests.live_site import LiveSite, wait_until

START_TIME = datetime.now(UTC)


def format_deadline(day_count):
    return f"{START_TIME + timedelta(day_count):%Y-%m-%dT%H:%M}:00Z"


def test_streams_cross_processes_and_recover_from_restarts(tmp_path, postgres, redis, browser):
    environment = {"DATABASE_URL": postgres, "REDIS_URL": redis.url}
    site, other_site = LiveSite(tmp_path, environment=environment), LiveSite(tmp_path, environment=environment)
    try:
        site.start("web")
        other_site.start("web")
        with (
            other_site.create_api_client(site.add_user("organiser", "--admin")) as api,
            psycopg.connect(postgres, autocommit=True) as database,
            Redis.from_url(redis.url) as redis_client,
            closing(browser.new_page()) as page,
        ):
            payload = {"name": "Final", "format": "knockout", "deadline": format_deadline(1)}
            api.post("tournaments", json=payload).raise_for_status()

            def extend_deadline(day_count):
                payload = {"deadline": format_deadline(day_count), "reason": "More time"}
                api.post("tournaments/final/extend", json=payload).raise_for_status()
                assert stream.read_event()["deadline"] == payload["deadline"]

            def count_redis_subscribers():
                return redis_client.pubsub_numsub(REDIS_CHANNEL)[0][1]

            page.goto(f"{site.url}/tournaments/final/")
            with closing(EventStream(f"{site.url}/api/v1/tournaments/final/events")) as stream:
                assert stream.read_event()["name"] == "Final"
                wait_until(count_redis_subscribers)
                with redis_client.pubsub(ignore_subscribe_messages=True) as subscription:
                    subscription.subscribe(REDIS_CHANNEL)
                    extend_deadline(2)
                    wait_until(subscription.get_message)

                redis.__exit__()
                extend_deadline(3)
                redis.__enter__()
                redis_client.connection_pool.disconnect()
                wait_until(count_redis_subscribers)
                extend_deadline(4)

                expect(page.locator(f"time[datetime^='{format_deadline(4)[:10]}']").first).to_be_attached()
                assert site.stop() == 0
            database.execute("UPDATE arena_tournament SET name = 'While down'")
            site.start("web")
            expect(page.locator("h1")).to_have_text("While down")
    finally:
        for started_site in filter(lambda item: item.process, (site, other_site)):
            started_site.__exit__()


def test_a_small_crowd_follows_a_tournament_without_a_thread_for_each_stream(tmp_path, working_sandbox):
    measurement = measure_site(tmp_path, stream_count=300, user_count=20, seconds=1, bot_count=2)
    assert len(measurement.event_seconds) >= 300
    assert measurement.thread_count < 60
    assert measurement.sandbox_match_count > 0
    assert measurement.forfeit_count == 0
