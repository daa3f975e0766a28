"""The main pages on a phone and a desktop, in both languages and themes."""

from tests.arena.factories import create_client
from tests.arena.sample_site import build_sample_site
from tests.requirements import ROOT

PATH_TEMPLATES = """
    / /rankings/ /write/ /rules/ /play/ /queue/ /matches/ /bots/{bot}/ /versions/{version}/ /versions/{failed}/
    /people/owner/ /upload/ /matches/{match}/ /matches/{match}/games/1/ /matches/{trial}/games/1/
    /comparisons/{comparison}/ /account/ /account/tokens/ /tournaments/ /tournaments/new/ /tournaments/{upcoming}/
    /tournaments/{finished}/ /tournaments/{finished}/chart/ /tournaments/{hidden}/manage/
""".split()  # noqa: SIM905
DISPLAY_VARIANTS = [(360, "th", "dark"), (360, "en", "light"), (1280, "en", "dark")]

FIND_SERIOUS_VIOLATIONS_SCRIPT = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter((violation) => ["serious", "critical"].includes(violation.impact))
    .map((violation) => `${violation.id}: ${violation.nodes[0].html}`)"""


def test_pages_have_no_horizontal_overflow_console_error_or_serious_axe_violation(live_server, run_pending_jobs, page):
    sample_site = build_sample_site(run_pending_jobs, name="เรือยาว_with_a_long_name_and_no_spaces")
    owner = sample_site.users["owner"]
    owner.is_staff = True
    owner.save()
    session_id = create_client(owner).cookies["sessionid"].value
    page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
    page.on("request", lambda request: request.url.startswith(live_server.url) or failures.append(request.url))
    failures = []

    for width, language, theme in DISPLAY_VARIANTS:
        cookies = {"sessionid": session_id, "django_language": language}
        page.context.add_cookies(
            [{"name": name, "value": value, "url": live_server.url} for name, value in cookies.items()]
        )
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        for path in PATH_TEMPLATES:
            response = page.goto(live_server.url + path.format(**sample_site.names))
            violations = page.evaluate(FIND_SERIOUS_VIOLATIONS_SCRIPT)
            if page.evaluate("document.documentElement.scrollWidth") > width:
                violations.append("has horizontal overflow")
            if "unsafe" in response.headers["content-security-policy"]:
                violations.append("has an unsafe Content-Security-Policy source")
            failures += [f"{path} at {width} px, {language}, {theme}: {violation}" for violation in violations]

    page.goto(f"{live_server.url}/bots/{sample_site.names['bot']}/")
    assert "±" in page.locator("figure[data-chart]:has(canvas)").inner_text()
    for path in ("/admin/", "/admin/arena/match/", "/admin/arena/ladder/add/", "/api/v1/docs"):
        assert page.goto(live_server.url + path, wait_until="networkidle").ok
    assert not failures, "\n".join(failures)
