import pytest

from annotator.accounts.models import User
from tests.helpers import PASSWORD
from tests.provider import issuer as issuer
from tests.provider import provider as provider


@pytest.fixture
def administrator():
    return User.objects.create_user("root", password=PASSWORD, is_superuser=True)
