from hashlib import blake2b


def key_of(text: str) -> int:
    """Return a hash that fits PostgreSQL's bigint. These are stored, so it must never change."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
