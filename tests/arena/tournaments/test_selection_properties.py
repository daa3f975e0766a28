from tests.arena.tournaments.selection_machine import check_random_sequences


def test_entry_and_playing_version_agree_with_the_model_after_random_actions(site):
    check_random_sequences(example_count=20, step_count=50)
