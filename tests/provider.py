"""An OpenID Connect provider on loopback."""

import pytest
from oidc_provider_mock import run_server_in_thread


@pytest.fixture(scope="module")
def issuer():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(require_nonce=True) as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # the provider's own check, since it serves plain HTTP
        yield f"http://localhost:{server.server_port}"


@pytest.fixture
def provider(settings, issuer):
    settings.OIDC = issuer, "pertinent", "client secret"
    return issuer
