"""The one error that commands and nodes show to users as a sentence."""


class InputError(ValueError):
    """A file, box or setting that the user can mend. The message names the cause."""
