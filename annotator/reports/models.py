from django.db import models

from annotator.studies.models import Study


class SharedField(models.Model):
    """A metadata field that a lead has ticked, so that viewers may break figures down by it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="shared_fields", db_index=False)
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_shared_field_of_a_name")]

    def __str__(self) -> str:
        return self.name


class AlgorithmChoice(models.Model):
    """An algorithm that a lead has put first in the reports, or left out of them."""

    class Place(models.TextChoices):
        OWN = "own"
        HIDDEN = "hidden"

    study = models.ForeignKey(Study, models.CASCADE, related_name="algorithm_choices", db_index=False)
    name = models.TextField()
    place = models.CharField(max_length=10, choices=Place)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_choice_for_an_algorithm")]

    def __str__(self) -> str:
        return self.name
