"""The people in an archive. A name is never enough to match an account, since here it may be someone else's."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from annotator.accounts.models import User
from annotator.accounts.users import clean_username
from assertion import InputError

PLACEHOLDER = "(importing) "  # brackets can't occur in an account's name


class Person(NamedTuple):
    id: int
    name: str
    mark: str  # lets the server that wrote the archive, and no other, recognise the account


def person_of(user: User) -> Person:
    mark = salted_hmac("study archive", f"{user.pk} {user.date_joined.isoformat()}", algorithm="sha256")
    return Person(user.pk, user.username, mark.hexdigest())


def placeholders() -> QuerySet[User]:
    return User.objects.filter(username__startswith=PLACEHOLDER)


class AccountMatcher:
    """Finds each person's account on this server, or else makes a new one with no password.

    New accounts have placeholder names until `name_newcomers`, so that a failed import can safely delete them.
    """

    def __init__(self, people: Sequence[Person], given: Mapping[str, User]) -> None:
        self.archived = sorted(people)
        users = list(User.objects.all())
        marked = {person_of(user).mark: user for user in users}
        self.accounts = {person.id: marked[person.mark] for person in people if person.mark in marked}
        by_name = {person.name.casefold(): person for person in people}
        for name, user in given.items():
            if name.casefold() not in by_name:
                known = ", ".join(person.name for person in self.archived) or "nobody"
                raise InputError(f"Nobody in this archive is named {name!r}. It has: {known}.")
            self.accounts[by_name[name.casefold()].id] = user
        if len(set(self.accounts.values())) < len(self.accounts):
            raise InputError("Two people in this archive would become one account.")

        self.names = {person.id: self.accounts[person.id].username for person in people if person.id in self.accounts}
        self.newcomers = [person for person in self.archived if person.id not in self.accounts]
        taken = {user.username.casefold() for user in users}
        for person in self.newcomers:
            name = clean_username(person.name)
            others = (f"{name[:140]}-{number}" for number in count(2))
            while name.casefold() in taken or (name != person.name and name.casefold() in by_name):
                name = next(others)
            self.names[person.id] = name
            taken.add(name.casefold())

    def make_accounts(self) -> None:
        for person in self.newcomers:
            self.accounts[person.id] = User.objects.create_user(f"{PLACEHOLDER}{person.id}")

    def name_newcomers(self) -> None:
        for person in self.newcomers:
            User.objects.filter(pk=self.accounts[person.id].pk).update(username=self.names[person.id])

    def renamings(self) -> list[str]:
        return [
            f"{each.name} is {self.names[each.id]} here" for each in self.archived if self.names[each.id] != each.name
        ]

    def notes(self) -> list[str]:
        notes = [f"{renaming}." for renaming in self.renamings()]
        if self.newcomers:
            names = ", ".join(self.names[person.id] for person in self.newcomers)
            notes.append(f"New accounts, which an invitation from the Team page lets their owners claim: {names}.")
        return notes
