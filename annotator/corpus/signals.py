from django.dispatch import Signal

# Sent with `study` and `progress` once a study is pre-annotated afresh. The gold may have to follow its vocabulary.
preannotated = Signal()
