from typing import Any

from django.contrib.auth.password_validation import validate_password
from rest_framework import serializers

from annotator.accounts.models import Token, User


class AccountSerializer(serializers.Serializer[User]):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(read_only=True)
    active = serializers.BooleanField(source="is_active")
    administrator = serializers.BooleanField(source="is_superuser")
    has_password = serializers.BooleanField(source="has_usable_password", read_only=True)
    uses_provider = serializers.BooleanField(read_only=True)
    last_login = serializers.DateTimeField(read_only=True, allow_null=True)


class PasswordSerializer(serializers.Serializer[Any]):
    old_password = serializers.CharField(trim_whitespace=False)
    new_password = serializers.CharField(trim_whitespace=False, max_length=1000)

    def validate_old_password(self, password: str) -> str:
        if not self.context["account"].check_password(password):
            raise serializers.ValidationError("This is not your password.")
        return password

    def validate_new_password(self, password: str) -> str:
        validate_password(password, self.context["account"])
        return password


class PasswordLinkSerializer(serializers.Serializer[Any]):
    link = serializers.URLField()


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at", "expires_at"]
        read_only_fields = ["created_at", "expires_at"]


class NewTokenSerializer(TokenSerializer):
    token = serializers.CharField(help_text="Shown this once")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]
