from playwright.sync_api import expect

from tests.annotator.assignment.support import fill, shares


def test_a_lead_plans_a_sample_by_its_intervals_and_assigns_it(page_for, access, lead, ann, ben, serious_findings):
    fill(access, 90)
    page = page_for(lead)
    page.goto("/studies/trial/")
    page.get_by_role("link", name="Assign items").click()
    expected = page.get_by_role("complementary", name="What to expect")
    expect(expected).to_contain_text("90 items")

    page.get_by_label("A sample stratified").check()
    page.get_by_label("With a negation phrase").fill("20")
    page.get_by_label("Without one").fill("20")
    expect(expected).to_contain_text("40 items with about 40 mentions, 8 of them")
    expect(page.get_by_text("isn't drawn yet")).to_be_visible()
    page.get_by_role("button", name="Draw the sample").click()

    expect(page.get_by_role("status")).to_contain_text("Sample drawn")
    page.get_by_label("Overlap (%)").fill("50")
    expect(expected).to_contain_text("20 of them")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Items assigned: 40")
    assert shares(access.study) == {"ann": 10, "ben": 10, "ann+ben": 20}
    assert serious_findings(page) == []
