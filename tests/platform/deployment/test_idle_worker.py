from tests.live_site import upload_and_wait, wait_until
from tests.samples import VERBOSE


def test_idle_worker_erases_cached_build_of_deleted_bot(live_site):
    api = live_site.create_api_client(live_site.add_user("author"))
    version = upload_and_wait(api, "mine", VERBOSE, hold=True)

    def find_copies():
        return list(live_site.data_directory.glob(f"unpacked/*/{version['id']}"))

    assert find_copies()
    assert api.delete(f"bots/{version['bot_id']}").status_code == 204
    wait_until(lambda: not find_copies())
