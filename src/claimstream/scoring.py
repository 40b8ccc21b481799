"""The credibility of single posts."""

from os import PathLike

from claimstream.inputs import Message, is_json, message_bytes
from claimstream.models.errors import InputError
from claimstream.models.post import Post
from claimstream.streams.engine.lone_post import score_alone
from claimstream.streams.engine.settings import AnalysisSettings
from claimstream.streams.formats import Rejected, read_message
from claimstream.streams.records import Score
from claimstream.streams.terminal.settings import from_arguments
from claimstream.streams.training.model_files import load_model


class Scorer:
    """A credibility model, loaded once: a folder that `claimstream train` wrote, or else the shipped model.

    Raises InputError if the folder holds no usable model. It keeps nothing between calls, so threads can share it.

    >>> 0 < Scorer().score("Police say the Alder bridge is closed until noon").credibility < 1
    True
    """

    def __init__(self, model: str | PathLike[str] | None = None) -> None:
        self._settings = from_arguments(AnalysisSettings, {"model": model})
        self._model = load_model(self._settings.model)

    @property
    def name(self) -> str:
        """As each score gives it in `model`."""
        return self._model.name

    def score(self, post: Message) -> Score:
        """Score a message, or plain text, as its author's first post. Raises InputError for anything else."""
        message = {"id": "text", "text": post} if isinstance(post, str) and not is_json(post) else post
        match read_message(message_bytes(message)):
            case [Post(deleted=False) as found]:
                return score_alone(self._model, found, self._settings.window_ms)
            case [Rejected(reason=reason)]:
                raise InputError(f"the post cannot be read: {reason}")
            case _:
                raise InputError("the message is not one public post: it is a delete, a notice, a page or private")
