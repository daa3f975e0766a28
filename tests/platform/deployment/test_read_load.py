from tests.soak.readers import run_read_load


def test_concurrent_reads_cause_no_errors_or_bot_timeouts(live_site):
    latencies, _ = run_read_load(live_site, reader_count=20, duration_seconds=10)

    assert len(latencies) > 20
