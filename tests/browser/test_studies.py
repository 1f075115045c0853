from playwright.sync_api import expect

from tests.annotator.assignment.support import fill, shares
from tests.annotator.assignment.test_strata import add_patients, counts


def test_a_lead_plans_a_sample_by_its_intervals_and_assigns_it(page_for, access, lead, ann, ben, serious_findings):
    fill(access, 90)
    page = page_for(lead)
    page.goto("/studies/trial/")
    page.get_by_role("link", name="Assign items").click()
    expected = page.get_by_role("complementary", name="What to expect")
    expect(expected).to_contain_text("90 items")

    for rare in ("A chain", "negation phrase occurs"):
        expect(page.get_by_label(rare)).to_be_hidden()
    page.locator("#sample summary").click()
    page.get_by_label("negation phrase occurs").check()
    page.get_by_label("With a negation phrase").fill("20")
    page.get_by_label("Without a negation phrase").fill("20")
    expect(expected).to_contain_text("40 items with about 40 mentions, 8 of them")
    expect(page.locator("#raters").get_by_text("isn't drawn yet")).to_be_visible()
    page.get_by_role("button", name="Draw the sample").click()

    expect(page.get_by_role("status")).to_contain_text("Sample drawn")
    page.get_by_label("Overlap (%)").fill("50")
    expect(expected).to_contain_text("20 of them")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Items assigned: 40")
    assert shares(access.study) == {"ann": 10, "ben": 10, "ann+ben": 20}
    assert serious_findings(page) == []


def test_a_lead_draws_patients_by_a_runs_result_and_a_double_click_sends_a_form_once(page_for, access, lead):
    add_patients(access, range(40))
    page = page_for(lead)
    page.goto("/studies/trial/assign/")
    page.get_by_label("result for one concept").check()
    page.get_by_label("Whole patients").check()
    page.get_by_label("System", exact=True).select_option("llm")
    expect(page.locator("#offered option[value=gout]")).to_be_attached()
    page.get_by_label("Concept", exact=True).fill("gout")
    expect(page.locator("#strata").get_by_role("row", name="No mention")).to_contain_text("28")
    page.get_by_label("No mention").fill("7")
    expect(page.get_by_role("complementary", name="What to expect")).to_contain_text("38 items")
    expect(page.locator(".margins dt")).to_have_text(["PPV", "Sensitivity", "Prevalence", "Kappa"])
    page.get_by_role("button", name="Draw the sample").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Sample drawn of patients")
    assert counts(access.study) == [(4, 4), (8, 8), (7, 28)]
    expect(page.get_by_label("No mention")).to_have_value("7")

    page.goto("/studies/trial/team/")
    # The server acts, and its answer is still to come when the second click does.
    page.route("**/team/", lambda route: (route.fetch(), route.fulfill(status=204)))
    with page.expect_response("**/team/"):
        page.locator("[value=invite]").click(no_wait_after=True)
    page.evaluate("addEventListener('submit', (event) => (document.title = event.defaultPrevented))")
    page.locator("[value=invite]").click(no_wait_after=True)
    expect(page).to_have_title("true")
    assert access.study.invitations.count() == access.study.events.filter(action="drew sample").count() == 1
