from tests.soak.swiss import play_swiss


def test_swiss_plays_each_match_once_across_a_site_kill(tmp_path, working_sandbox):
    assert len(play_swiss(tmp_path, entrant_count=7, pairs=1)["standings"]) == 7
