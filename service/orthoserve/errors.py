"""The refusals of a request. Each `detail` names the cause and holds no patient data."""


class Refusal(Exception):
    """`code` is stable; `status` is the HTTP status."""

    status = 400

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class Unreadable(Refusal):
    status = 400


class TooSlow(Refusal):
    status = 408


class TooLarge(Refusal):
    status = 413


class Unsupported(Refusal):
    status = 415


class NotApplicable(Refusal):
    status = 422


class Unavailable(Refusal):
    status = 503


class DeadlineExceeded(Refusal):
    status = 504


class SetupError(Exception):
    """The installation or its settings are wrong, whatever the input."""
