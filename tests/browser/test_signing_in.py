from playwright.sync_api import expect

from annotator.studies.models import Invitation
from tests.provider import issuer as issuer
from tests.provider import provider as provider


def test_a_lead_invites_and_the_newcomer_joins_through_the_provider(
    provider, study, lead, page_for, new_page, live_server, serious_findings
):
    team = page_for(lead)
    team.goto("/studies/trial/team/")
    team.get_by_role("button", name="Make invitation link").click()
    link = team.get_by_label("The link").input_value()
    team.reload()
    assert Invitation.objects.count() == 1

    page = new_page(live_server.url)
    # The provider's page names a style sheet on another host.
    page.route(lambda url: not url.startswith((provider, live_server.url)), lambda route: route.abort())
    page.goto(link)
    assert serious_findings(page) == []
    page.get_by_role("button", name="Join with your organisation’s account").click()
    page.locator("input[name=sub]").first.fill("zoe@example.org")
    page.keyboard.press("Enter")
    expect(page).to_have_url("/studies/trial/")
    assert study.memberships.get(user__username="zoe").role == "rater"
