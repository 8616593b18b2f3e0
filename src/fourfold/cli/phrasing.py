"""The library's messages name Python arguments; here they name options instead."""

import re

_RENAMED = {
    "sample_weight=": "--weight",
    "method=": "--interval",
    "at_prevalence": "--prevalence",
    "Scores": "--score",
}


def for_command_line(message: str) -> str:
    def option(found: re.Match[str]) -> str:
        name = found[1]
        if name in _RENAMED or not name.endswith("="):
            return _RENAMED.get(name, found[0])
        return "--" + name[:-1].replace("_", "-")

    return re.sub(r"`(\w+=?)`", option, message)
