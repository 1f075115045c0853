"""A study's progress, as far as each role may see it. Counts of gold leave out items that the person must rate."""

from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotator.accounts.models import User
from annotator.adjudication.gold import withhold
from annotator.adjudication.models import Outcome
from annotator.assignment.checking import possible_raters
from annotator.assignment.models import Task
from annotator.assignment.tracking import coverage, own_progress, pilot_progress, team_progress
from annotator.common.wording import counted
from annotator.studies.access import Access, Right, studies_of
from annotator.studies.models import Membership, Study


def my_studies(user: User) -> QuerySet[Study]:
    """Each with the person's `role`, None for an administrator who isn't a member, and their tasks `left`."""
    role = Membership.objects.filter(study=OuterRef("pk"), user=user).values("role")
    tasks = Task.objects.filter(study=OuterRef("pk"), rater=user, state=Task.State.OPEN)
    left = tasks.values("study").annotate(count=Count("*")).values("count")
    return studies_of(user).annotate(role=Subquery(role), left=Coalesce(Subquery(left), 0)).order_by("-pk")


def summarise(access: Access) -> dict[str, Any]:
    study = access.study
    facts: dict[str, Any] = {"role": access.role, "mine": own_progress(access)}
    # Not `gold.outcomes`, which refuses during a change of design: these counts only show progress.
    outcomes = withhold(access, study.outcomes.all())
    if access.can[Right.REPORT]:
        facts["gold"] = outcomes.filter(state=Outcome.State.GOLD).count()
    if access.can[Right.ADJUDICATE]:
        facts["to_adjudicate"] = outcomes.filter(queued=True).count()
    if access.can[Right.MANAGE]:
        facts |= coverage(study)
        facts |= {
            "documents": study.documents.count(),
            "members": study.memberships.count(),
            "raters": team_progress(access),
            "pilot": pilot_progress(study),
        }
    return facts


class Step(NamedTuple):
    title: str
    text: str
    page: str  # a URL's name
    button: str
    done: bool
    ready: bool  # there is something for the lead to do here now


def steps(access: Access, facts: dict[str, Any]) -> list[Step]:
    """The checklist on a lead's front page."""
    documents, items, unassigned = facts["documents"], facts["items"], facts["unassigned"]
    gold, queued, mine = facts["gold"], facts["to_adjudicate"], facts["mine"]
    left, total = sum(row.left for row in facts["raters"]), sum(row.total for row in facts["raters"])
    rated = bool(total or gold) and not left and not unassigned
    my_turn = bool(mine and mine.left)
    has_team = possible_raters(access.study).count() > 1

    sampled = "in the sample" if access.study.strata.exists() else "to rate"
    notes = f"{counted(documents, 'note')}, with {counted(items, 'item')} {sampled}."
    team = f"{counted(facts['members'], 'member')}."
    if not has_team:
        team = "You are working alone." if total or gold else "Invite raters by link. You can also work alone."
    assigning = f"{counted(unassigned, 'item')} without a rater." if unassigned else "Every item has a rater or gold."
    rating = f"{total - left:,} of {counted(total, 'task')} finished."
    if not total:
        rating = "The gold was imported." if rated else "Each rater labels their own items, blind to the others."
    if mine and mine.left:
        rating += f" You have {mine.left:,} left."
    deciding = f"{counted(queued, 'item')} to settle." if queued else "Nothing is waiting."
    return [
        Step(
            "Notes",
            notes if documents else "Upload the notes that the study is about.",
            "notes",
            "Notes" if documents else "Upload notes",
            done=bool(documents),
            ready=not documents,
        ),
        Step(
            "Team",
            team,
            "team",
            "Invite people",
            done=has_team or bool(total or gold),
            ready=not (has_team or total or gold),
        ),
        Step(
            "Assign",
            assigning if items else "Choose who rates what, with a pilot and a sample if you want them.",
            "assign",
            "Assign items",
            done=bool(items) and not unassigned,
            ready=bool(unassigned),
        ),
        Step(
            "Rate",
            rating,
            "rate" if my_turn else "assign",
            "Rate" if my_turn else "See progress",
            done=rated,
            ready=my_turn,
        ),
        Step(
            "Adjudicate",
            deciding if total - left or rated else "Disagreements come here to be settled.",
            "queue",
            "Adjudicate",
            done=rated and not queued,
            ready=bool(queued),
        ),
        Step(
            "Report",
            f"{counted(gold, 'item')} in the gold." if gold else "Agreement, and each algorithm against the gold.",
            "reports",
            "Open the reports",
            done=False,
            ready=rated and bool(gold),
        ),
    ]
