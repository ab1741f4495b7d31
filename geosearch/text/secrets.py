"""Takes passwords and keys out of addresses, so that they are never shown, exported or logged."""

import re

_NAME = (
    r"(?:[\w.-]{0,30}(?:token|secret|passw(?:or)?d|passwort|signature|credential"
    r"|(?:api|app|auth|access|user|licen[cs]e|subscription)[-_]?key)"
    r"|key|auth|pass|pwd|pw|username|login|tk|ak|sig|connectid)"
)
_VALUE = r"[^&#\s\"'<>]"
_SECRETS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"://[^\s/?#\"'<>]{1,500}@", "://"),
        (rf"(?:&|&amp;){_NAME}={_VALUE}*", ""),
        (rf"\?{_NAME}={_VALUE}*(?:&amp;|&)", "?"),
        (rf"\?{_NAME}={_VALUE}*", ""),
        (rf";{_NAME}=[^;/?#&\s\"'<>]*", ""),
        # The same, in an address that is itself the value of a parameter.
        (r"%3A%2F%2F(?:(?!%2F)[^\s/&]){1,500}%40", "%3A%2F%2F"),
        (rf"%26{_NAME}%3D(?:(?!%26){_VALUE})*", ""),
        (rf"%3F{_NAME}%3D(?:(?!%26){_VALUE})*(?:%26)?", "%3F"),
    )
]


def redact(text: str) -> str:
    """Return an address, or a text with addresses in it, without their passwords and keys."""
    if "=" in text or "@" in text or "%" in text:
        for pattern, replacement in _SECRETS:
            text = pattern.sub(replacement, text)
    return text
