"""Operates a live site by its visible labels, as several users in turn, and checks every page that it loads."""

from django.utils import translation
from django.utils.text import capfirst

from tests.browser.test_editor import FIND_VIOLATIONS_SCRIPT
from tests.requirements import ROOT


class CourseBrowser:
    """Methods take English labels, which are translated to `language`. Any other text is matched as it is."""

    def __init__(self, page, language, width, screenshot_directory):
        self.page, self.language, self.width = page, language, width
        self.screenshot_directory = screenshot_directory
        self.main = page.get_by_role("main")
        self.username, self.cookies_by_username = None, {}
        self.page_count, self.violations = 0, []
        page.add_init_script(path=ROOT / "tests/vendor/axe.min.js")
        page.set_viewport_size({"width": width, "height": 800})
        page.set_extra_http_headers({"Accept-Language": language})

    def translate_label(self, label, **values):
        with translation.override(self.language):
            return translation.gettext(label) % values

    def switch_user(self, username, url):
        """Open `url` with the cookies of `username`, or with none if that user is new."""
        context = self.page.context
        self.cookies_by_username[self.username], self.username = context.cookies(), username
        self.page.goto("about:blank")  # Ends any polling, which would send the next user's cookies.
        context.clear_cookies()
        context.add_cookies(self.cookies_by_username.get(username, []))
        self.page.goto(url)
        self.check_page()

    def find_control(self, label, scope=None):
        scope, name = scope or self.page, self.translate_label(label)
        links, buttons = (scope.get_by_role(role, name=name, exact=True) for role in ("link", "button"))
        return links.or_(buttons)

    def click_control(self, label, scope=None):
        """Click the link or button `label` in `scope`, by default the main content, and check the next page."""
        with self.page.expect_navigation():
            self.find_control(label, scope or self.main).first.click()
        self.check_page()

    def find_field(self, label, scope=None):
        """The label of a model field is in lower case in the catalogue."""
        return (scope or self.main).get_by_label(capfirst(self.translate_label(label)), exact=True)

    def fill_fields(self, values_by_label, scope=None):
        for label, value in values_by_label.items():
            self.find_field(label, scope).fill(value)

    def attach_file(self, label, filename, content):
        file = {"name": filename, "mimeType": "text/plain", "buffer": content.encode()}
        self.find_field(label).set_input_files(file)

    def check_page(self):
        violations = self.page.evaluate(FIND_VIOLATIONS_SCRIPT)
        language, width = self.page.evaluate("[document.documentElement.lang, document.documentElement.scrollWidth]")
        if language != self.language or width > self.width:
            violations.append(f"has language {language} and width {width}")
        self.violations += [f"{self.page.url}: {violation}" for violation in violations]
        self.page_count += 1
        if self.screenshot_directory:
            path = f"{self.screenshot_directory}/{self.language}-{self.page_count:02}-{self.username}.png"
            self.page.screenshot(path=path, full_page=True)
