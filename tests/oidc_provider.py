"""A real OpenID Connect provider on loopback, which the `oidc_provider` fixture starts."""

import re

import httpx

PROVIDER_NAME = "Campus Login"


class OidcProvider:
    def __init__(self, port):
        self.issuer = f"http://localhost:{port}"
        self.environment = {
            "MAKLUM_OIDC_ISSUER": self.issuer,
            "MAKLUM_OIDC_CLIENT_ID": "maklum",
            "MAKLUM_OIDC_CLIENT_SECRET": "test secret",
            "MAKLUM_OIDC_NAME": PROVIDER_NAME,
        }
        self.client = httpx.Client(verify=False)

    def set_user(self, subject, email, *, is_verified=True, **claims):
        claims |= {"email": email, "email_verified": is_verified}
        self.client.put(f"{self.issuer}/users/{subject}", json=claims).raise_for_status()

    def authorize(self, authorization_url, **form):
        """Submit the provider's login form, and return the site's callback URL."""
        response = self.client.post(authorization_url, data=form)
        assert response.is_redirect, response.text
        return response.headers["Location"]

    def log_in(self, page, subject, control):
        """Click the site's `control`, and log in as `subject` on the provider's page."""
        # That page links to a stylesheet on a CDN, which the tests must not request.
        page.route(re.compile("^https://"), lambda route: route.fulfill(content_type="text/css", body=""))
        control.click()
        page.wait_for_url(f"{self.issuer}/**")
        page.locator("input[name=sub]").fill(subject)
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.wait_for_url(lambda url: not url.startswith(self.issuer))
