"""`maklum submit` and `maklum status` report the ladders on which a version does not play."""


def test_submit_and_status_name_the_ladder_whose_trial_failed(maklum, live_site):
    maklum("login", live_site.url, "--token", live_site.add_user("author"))
    maklum.write_bot("fragile.py", "return position.legal_pits()[0 if position.rules.store_again else 99]")
    expected = "masters: not playing, because it failed the trial there."

    output = maklum("submit", "fragile.py").stdout

    assert expected in output
    assert "IndexError" in output
    assert "maklum: not playing" not in output
    assert expected in maklum("status").stdout
