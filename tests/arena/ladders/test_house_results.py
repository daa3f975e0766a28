"""A new site's ladders start with the precomputed results of the house bots."""

from maklum_arena.bots.services.management import activate_version
from maklum_arena.ladders.services.course_ladders import create_course_ladder
from maklum_arena.ladders.services.house_results import enqueue_showcase_match, import_house_results
from maklum_arena.models import Course, Job, Ladder, Match, Pairing, Rating, Version
from maklum_arena.scheduler.loop import run_iteration
from maklum_engine.house.roster import HOUSE_BOTS
from maklum_engine.rating.matchmaker import PROVISIONAL_MARGIN
from tests.arena.factories import store_house_match


def start_site():
    import_house_results()
    for version in Version.objects.filter(status="pending"):
        activate_version(version)
    enqueue_showcase_match()


def list_pairings(**filters):
    return list(Pairing.objects.filter(**filters).order_by("pk").values_list())


def test_new_site_is_rated_and_idle_after_one_showcase_match(run_pending_jobs, client):
    start_site()

    for _ in range(3):
        run_iteration()
        run_pending_jobs()

    for ladder in Ladder.objects.all():
        ratings = ladder.ratings.order_by("elo")
        assert [rating.version.bot.name for rating in ratings] == list(HOUSE_BOTS)
        assert all(rating.rank and rating.margin < PROVISIONAL_MARGIN for rating in ratings)
        assert not ladder.is_busy
    assert Match.objects.count() == 1
    assert client.get("/").context["showcase"] is not None


def test_second_start_changes_nothing(site):
    start_site()
    pairings, job_count = list_pairings(), Job.objects.count()

    start_site()

    assert (list_pairings(), Job.objects.count()) == (pairings, job_count)


def test_ladder_with_results_keeps_only_its_own_counts(site):
    store_house_match("raft", "random", ladder="maklum")
    pairings = list_pairings(ladder__slug="maklum")

    import_house_results()

    assert list_pairings(ladder__slug="maklum") == pairings
    assert list_pairings(ladder__slug="masters")


def test_course_ladder_with_another_clock_reads_the_results_of_the_site(worker_process):
    start_site()
    ladder = create_course_ladder(Course.objects.create(slug="ai", name="AI"), clock="5+0.1")

    run_iteration()

    def list_ratings(**filters):
        return list(Rating.objects.filter(**filters).order_by("rank").values_list("version", "elo", "pairs"))

    assert len(list_ratings(ladder=ladder)) == len(HOUSE_BOTS)
    assert list_ratings(ladder=ladder) == list_ratings(ladder__slug="maklum")
    assert not Match.objects.filter(ladder=ladder).exists()


def test_ladder_with_another_ruleset_plays_its_house_bots(worker_process):
    ladder = Ladder.objects.create(slug="sungka", name="Sungka", rules="sungka")
    start_site()

    run_iteration()

    assert not ladder.pairings.exists()
    assert Job.objects.filter(match__ladder=ladder).exists()
